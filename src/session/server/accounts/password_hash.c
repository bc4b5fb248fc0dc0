#include "session/server/accounts/password_hash.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { PASSES = crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE, DIGEST_SIZE = 32 };
_Static_assert(PASSWORD_HASH_SIZE == crypto_pwhash_argon2id_STRBYTES, "the size of a hash");

static bool read_base64(const char *text, unsigned char *out, size_t size)
{
    size_t got = 0;
    int status = sodium_base642bin(out, size, text, strlen(text), NULL, &got, NULL,
                                   sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
    return status == 0 && got == size;
}

/* Hashes again and compares, since libsodium's check reports a lack of memory as a wrong secret. */
static hash_outcome check(const char *hash, const login_secret *secret)
{
    static const char layout[] = "$argon2id$v=19$m=%llu,t=%llu,p=1$%63[^$]$%63s";
    unsigned long long kib, passes;
    char salt_text[64], digest_text[64];
    unsigned char salt[crypto_pwhash_argon2id_SALTBYTES], stored[DIGEST_SIZE], digest[DIGEST_SIZE];
    if (sscanf(hash, layout, &kib, &passes, salt_text, digest_text) != 4 ||
        !read_base64(salt_text, salt, sizeof salt) ||
        !read_base64(digest_text, stored, sizeof stored)) {
        /* Another program made it, with more lanes or other sizes. */
        int status = crypto_pwhash_argon2id_str_verify(hash, secret->bytes, secret->size);
        return status == 0 ? HASH_RIGHT : HASH_WRONG;
    }
    if (crypto_pwhash_argon2id(digest, sizeof digest, secret->bytes, secret->size, salt, passes,
                               (size_t)kib * 1024, crypto_pwhash_argon2id_ALG_ARGON2ID13) != 0)
        return HASH_FAILED;
    bool same = sodium_memcmp(digest, stored, sizeof digest) == 0;
    sodium_memzero(digest, sizeof digest);
    return same ? HASH_RIGHT : HASH_WRONG;
}

static void run(void *data)
{
    password_hasher *self = data;
    const login_secret *secret = &self->secret;
    if (*self->hash)
        self->outcome = check(self->hash, secret);
    else if (crypto_pwhash_argon2id_str(self->hash, secret->bytes, secret->size, PASSES,
                                        self->memory) == 0)
        self->outcome = HASH_MADE;
    else
        self->outcome = HASH_FAILED;
    sodium_memzero(&self->secret, sizeof self->secret);
}

bool password_hash_open(password_hasher *self, uint32_t memory_kib)
{
    *self = (password_hasher){.memory = (size_t)memory_kib * 1024};
    return workqueue_start(&self->queue, NULL);
}

void password_hash_close(password_hasher *self)
{
    workqueue_close(&self->queue);
    sodium_memzero(self, sizeof *self);
}

void password_hash_start(password_hasher *self, const login_secret *secret, const char *hash)
{
    self->secret = *secret;
    text_copy(self->hash, sizeof self->hash, hash);
    if (workqueue_submit(&self->queue, run, self, NULL))
        return;
    self->outcome = HASH_FAILED;
    sodium_memzero(&self->secret, sizeof self->secret);
}

hash_outcome password_hash_collect(password_hasher *self)
{
    bool running = self->queue.pending && !workqueue_collect(&self->queue);
    return running ? HASH_PENDING : self->outcome;
}

bool password_hash_is_valid(const char *hash)
{
    return strlen(hash) < PASSWORD_HASH_SIZE &&
           crypto_pwhash_argon2id_str_needs_rehash(hash, PASSES,
                                                   (size_t)PASSWORD_HASH_MIN_KIB * 1024) >= 0;
}
