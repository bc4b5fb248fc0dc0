#include "session/hasher.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "base/text.h"

enum { PASSES = crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE };
_Static_assert(SECRET_HASH_SIZE == crypto_pwhash_argon2id_STRBYTES, "the size of a hash");

struct hasher {
    os_worker *worker;
    size_t memory;
    bool working, closing;
    hash_outcome outcome;
    /* The thread's alone while it is working. */
    login_secret secret;
    char hash[SECRET_HASH_SIZE];
};

static hash_outcome compute(hasher *self)
{
    const login_secret *secret = &self->secret;
    if (!*self->hash)
        return crypto_pwhash_argon2id_str(self->hash, secret->bytes, secret->size, PASSES,
                                          self->memory) == 0
                   ? HASH_MADE
                   : HASH_FAILED;
    errno = 0;
    if (crypto_pwhash_argon2id_str_verify(self->hash, secret->bytes, secret->size) == 0)
        return HASH_RIGHT;
    return errno == ENOMEM ? HASH_FAILED : HASH_WRONG;
}

static void run(os_worker *worker, void *user)
{
    hasher *self = user;
    os_worker_lock(worker);
    while (!self->closing) {
        if (!self->working) {
            os_worker_wait(worker);
            continue;
        }
        os_worker_unlock(worker);
        hash_outcome outcome = compute(self);
        sodium_memzero(&self->secret, sizeof self->secret);
        os_worker_lock(worker);
        self->outcome = outcome;
        self->working = false;
    }
    os_worker_unlock(worker);
}

hasher *hasher_open(uint32_t memory_kib)
{
    hasher *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->memory = (size_t)memory_kib * 1024;
    self->worker = os_worker_start(run, self);
    if (self->worker)
        return self;
    free(self);
    return NULL;
}

void hasher_close(hasher *self)
{
    if (!self)
        return;
    os_worker_lock(self->worker);
    self->closing = true;
    os_worker_wake(self->worker);
    os_worker_unlock(self->worker);
    os_worker_join(self->worker);
    sodium_memzero(self, sizeof *self);
    free(self);
}

void hasher_start(hasher *self, const login_secret *secret, const char *hash)
{
    os_worker_lock(self->worker);
    self->secret = *secret;
    text_copy(self->hash, sizeof self->hash, hash);
    self->working = true;
    os_worker_wake(self->worker);
    os_worker_unlock(self->worker);
}

hash_outcome hasher_collect(hasher *self, char hash[SECRET_HASH_SIZE])
{
    os_worker_lock(self->worker);
    hash_outcome outcome = self->outcome;
    self->outcome = HASH_PENDING;
    if (outcome == HASH_MADE)
        memcpy(hash, self->hash, SECRET_HASH_SIZE);
    os_worker_unlock(self->worker);
    return outcome;
}

bool hasher_working(hasher *self)
{
    os_worker_lock(self->worker);
    bool working = self->working;
    os_worker_unlock(self->worker);
    return working;
}

bool hasher_knows(const char *hash)
{
    return strlen(hash) < SECRET_HASH_SIZE &&
           crypto_pwhash_argon2id_str_needs_rehash(hash, PASSES, (size_t)HASHER_LEAST_KIB * 1024) >=
               0;
}
