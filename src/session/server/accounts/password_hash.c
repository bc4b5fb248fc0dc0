#include "session/server/accounts/password_hash.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { PASSES = crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE, DIGEST_SIZE = 32 };
_Static_assert(PASSWORD_HASH_SIZE == crypto_pwhash_argon2id_STRBYTES, "the size of a hash");

/* Argon2id's text is $argon2id$v=19$m=KIB,t=PASSES,p=LANES$SALT$DIGEST. */
typedef struct stored_hash {
    unsigned long long kib, passes;
    unsigned char salt[crypto_pwhash_argon2id_SALTBYTES], digest[DIGEST_SIZE];
} stored_hash;

static bool read_number(const char **at, const char *label, unsigned long long *out)
{
    char *end;
    if (strncmp(*at, label, strlen(label)) != 0)
        return false;
    *out = strtoull(*at + strlen(label), &end, 10);
    *at = end;
    return true;
}

static bool read_base64(const char **at, unsigned char *out, size_t size)
{
    size_t got = 0;
    if (*(*at)++ != '$')
        return false;
    return sodium_base642bin(out, size, *at, strlen(*at), NULL, &got, at,
                             sodium_base64_VARIANT_ORIGINAL_NO_PADDING) == 0 &&
           got == size;
}

/* False for a hash that another program made with more lanes, or other sizes. */
static bool read_hash(const char *at, stored_hash *out)
{
    unsigned long long lanes = 0;
    if (!read_number(&at, "$argon2id$v=19$m=", &out->kib) ||
        !read_number(&at, ",t=", &out->passes) || !read_number(&at, ",p=", &lanes) || lanes != 1 ||
        !read_base64(&at, out->salt, sizeof out->salt))
        return false;
    return read_base64(&at, out->digest, sizeof out->digest);
}

/* libsodium's own check reports a lack of memory as a wrong secret. */
static hash_outcome check(const char *hash, const login_secret *secret)
{
    stored_hash stored;
    unsigned char digest[DIGEST_SIZE];
    if (!read_hash(hash, &stored))
        return crypto_pwhash_argon2id_str_verify(hash, secret->bytes, secret->size) == 0
                   ? HASH_RIGHT
                   : HASH_WRONG;
    if (crypto_pwhash_argon2id(digest, sizeof digest, secret->bytes, secret->size, stored.salt,
                               stored.passes, (size_t)stored.kib * 1024,
                               crypto_pwhash_argon2id_ALG_ARGON2ID13) != 0)
        return HASH_FAILED;
    bool same = sodium_memcmp(digest, stored.digest, sizeof digest) == 0;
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

hash_outcome password_hash_collect(password_hasher *self, char hash[PASSWORD_HASH_SIZE])
{
    if (self->queue.pending && !workqueue_collect(&self->queue))
        return HASH_PENDING;
    hash_outcome outcome = self->outcome;
    self->outcome = HASH_PENDING;
    if (outcome == HASH_MADE)
        memcpy(hash, self->hash, PASSWORD_HASH_SIZE);
    return outcome;
}

bool password_hash_is_valid(const char *hash)
{
    return strlen(hash) < PASSWORD_HASH_SIZE &&
           crypto_pwhash_argon2id_str_needs_rehash(hash, PASSES,
                                                   (size_t)PASSWORD_HASH_MIN_KIB * 1024) >= 0;
}
