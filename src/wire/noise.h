/* Noise_XX_25519_ChaChaPoly_SHA256, as revision 34 of the Noise specification defines it.
 *
 *   -> e
 *   <- e, ee, s, es
 *   -> s, se
 *
 * Each side calls noise_write() and noise_read() in turn. After the third message the same two
 * calls carry transport messages, in any order. Any failure is final. */
#ifndef WIRE_NOISE_H
#define WIRE_NOISE_H

#include "peertop/types.h"

enum {
    KEY_SIZE = 32,
    NOISE_MAX_MESSAGE = 65535,
    NOISE_TAG = 16,
    NOISE_MAX_OVERHEAD = 2 * KEY_SIZE + 2 * NOISE_TAG /* of the second handshake message */
};

typedef struct key_pair {
    uint8_t secret[KEY_SIZE];
    uint8_t public_key[KEY_SIZE];
} key_pair;

typedef struct noise_cipher {
    uint8_t key[KEY_SIZE];
    uint64_t nonce;
    bool keyed;
} noise_cipher;

typedef struct noise {
    bool initiator;
    bool failed;
    int step; /* how many handshake messages have passed */
    uint8_t chaining_key[KEY_SIZE];
    uint8_t hash[KEY_SIZE];
    noise_cipher handshake, sending, receiving;
    key_pair own, ephemeral;
    uint8_t remote_ephemeral[KEY_SIZE];
    uint8_t remote_key[KEY_SIZE]; /* authenticated once its message has been read */
} noise;

/* libsodium must have been initialised. */
void key_pair_generate(key_pair *keys);

void noise_start(noise *state, bool initiator, const key_pair *own, const char *prologue);
bool noise_established(const noise *state);
/* `out` needs room for `size` + NOISE_MAX_OVERHEAD bytes. */
bool noise_write(noise *state, const uint8_t *payload, size_t size, uint8_t *out, size_t *out_size);
/* `payload` needs room for `size` bytes. */
bool noise_read(noise *state, const uint8_t *in, size_t size, uint8_t *payload,
                size_t *payload_size);
void noise_wipe(noise *state);

#endif
