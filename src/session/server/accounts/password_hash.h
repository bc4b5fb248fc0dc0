/* A thread that makes or checks one Argon2id hash at a time. */
#ifndef SESSION_SERVER_ACCOUNTS_PASSWORD_HASH_H
#define SESSION_SERVER_ACCOUNTS_PASSWORD_HASH_H

#include "peertop/types.h"

enum { SECRET_HASH_SIZE = 128, HASHER_LEAST_KIB = 8, HASHER_MOST_KIB = 1 << 20 };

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

typedef struct hasher hasher;

hasher *hasher_open(uint32_t memory_kib);
/* Waits for the hash in hand. */
void hasher_close(hasher *self);
/* Checks the secret against `hash`, or with "" makes one. Collect the last outcome first. */
void hasher_start(hasher *self, const login_secret *secret, const char *hash);
/* Gives each outcome once. With HASH_MADE it fills `hash`. */
hash_outcome hasher_collect(hasher *self, char hash[SECRET_HASH_SIZE]);
bool hasher_working(hasher *self);
/* True for text that it could have made. */
bool hasher_knows(const char *hash);

#endif
