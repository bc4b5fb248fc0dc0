/* Makes or checks one Argon2id password hash at a time, in the background. */
#ifndef SESSION_SERVER_ACCOUNTS_PASSWORD_HASH_H
#define SESSION_SERVER_ACCOUNTS_PASSWORD_HASH_H

#include "os/workqueue.h"

enum { PASSWORD_HASH_SIZE = 128, PASSWORD_HASH_MIN_KIB = 8, PASSWORD_HASH_MAX_KIB = 1 << 20 };

typedef struct login_secret {
    char bytes[PT_MAX_TEXT];
    size_t size;
} login_secret;

typedef enum hash_outcome {
    HASH_PENDING,
    HASH_MADE,
    HASH_RIGHT,
    HASH_WRONG,
    HASH_FAILED
} hash_outcome;

typedef struct password_hasher {
    workqueue queue;
    size_t memory;
    /* Only the job uses these while it is running. */
    hash_outcome outcome;
    login_secret secret;
    char hash[PASSWORD_HASH_SIZE];
} password_hasher;

bool password_hash_open(password_hasher *self, uint32_t memory_kib);
/* Waits for a hash that is in progress. */
void password_hash_close(password_hasher *self);
/* Checks the secret against `hash`, or hashes it if that is "". Collect the last outcome first. */
void password_hash_start(password_hasher *self, const login_secret *secret, const char *hash);
/* Call after a start, until it is not HASH_PENDING. After HASH_MADE, read the hasher's `hash`. */
hash_outcome password_hash_collect(password_hasher *self);
/* True if the text is a well-formed Argon2id hash. */
bool password_hash_is_valid(const char *hash);

#endif
