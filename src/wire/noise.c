#include "wire/noise.h"

#include <sodium.h>
#include <string.h>

/* The name is exactly one hash long, so Noise uses it unhashed as the initial hash. */
static const char protocol_name[KEY_SIZE + 1] = "Noise_XX_25519_ChaChaPoly_SHA256";

enum token { END, E, S, EE, ES, SE };
enum { HANDSHAKE_MESSAGES = 3 };
static const enum token pattern[HANDSHAKE_MESSAGES][5] = {{E}, {E, EE, S, ES}, {S, SE}};

void key_pair_generate(key_pair *keys)
{
    randombytes_buf(keys->secret, KEY_SIZE);
    crypto_scalarmult_base(keys->public_key, keys->secret);
}

static void hkdf(const uint8_t chaining_key[KEY_SIZE], const uint8_t *input, size_t size,
                 uint8_t first[KEY_SIZE], uint8_t second[KEY_SIZE])
{
    uint8_t temporary[KEY_SIZE];
    uint8_t block[KEY_SIZE + 1] = {1};
    crypto_auth_hmacsha256(temporary, input, size, chaining_key);
    crypto_auth_hmacsha256(first, block, 1, temporary);
    memcpy(block, first, KEY_SIZE);
    block[KEY_SIZE] = 2;
    crypto_auth_hmacsha256(second, block, sizeof block, temporary);
    sodium_memzero(temporary, sizeof temporary);
    sodium_memzero(block, sizeof block);
}

static void mix_hash(noise *state, const uint8_t *data, size_t size)
{
    crypto_hash_sha256_state hash;
    crypto_hash_sha256_init(&hash);
    crypto_hash_sha256_update(&hash, state->hash, KEY_SIZE);
    crypto_hash_sha256_update(&hash, data, size);
    crypto_hash_sha256_final(&hash, state->hash);
}

static bool mix_exchange(noise *state, enum token token)
{
    bool own_static = token == (state->initiator ? SE : ES);
    bool remote_static = token == (state->initiator ? ES : SE);
    uint8_t shared[KEY_SIZE];
    if (crypto_scalarmult(shared, own_static ? state->own.secret : state->ephemeral.secret,
                          remote_static ? state->remote_key : state->remote_ephemeral) != 0)
        return false;
    hkdf(state->chaining_key, shared, KEY_SIZE, state->chaining_key, state->handshake.key);
    state->handshake.nonce = 0;
    state->handshake.keyed = true;
    sodium_memzero(shared, sizeof shared);
    return true;
}

static bool next_nonce(noise_cipher *cipher, uint8_t nonce[12])
{
    if (cipher->nonce == UINT64_MAX)
        return false;
    memset(nonce, 0, 4);
    for (int i = 0; i < 8; i++)
        nonce[4 + i] = (uint8_t)(cipher->nonce >> (8 * i));
    cipher->nonce++;
    return true;
}

static size_t tag_size(const noise_cipher *cipher)
{
    return cipher->keyed ? NOISE_TAG : 0;
}

/* `hash` is the associated data of a handshake message, and NULL afterwards. */
static bool encrypt(noise_cipher *cipher, const uint8_t *hash, const uint8_t *plain, size_t size,
                    uint8_t *out)
{
    uint8_t nonce[12];
    if (!cipher->keyed) {
        memcpy(out, plain, size);
        return true;
    }
    if (!next_nonce(cipher, nonce))
        return false;
    return crypto_aead_chacha20poly1305_ietf_encrypt(
               out, NULL, plain, size, hash, hash ? KEY_SIZE : 0, NULL, nonce, cipher->key) == 0;
}

static bool decrypt(noise_cipher *cipher, const uint8_t *hash, const uint8_t *in, size_t size,
                    uint8_t *plain)
{
    uint8_t nonce[12];
    if (!cipher->keyed) {
        memcpy(plain, in, size);
        return true;
    }
    if (!next_nonce(cipher, nonce))
        return false;
    return crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, in, size, hash,
                                                     hash ? KEY_SIZE : 0, nonce, cipher->key) == 0;
}

static bool encrypt_and_hash(noise *state, const uint8_t *plain, size_t size, uint8_t **out)
{
    if (!encrypt(&state->handshake, state->hash, plain, size, *out))
        return false;
    size += tag_size(&state->handshake);
    mix_hash(state, *out, size);
    *out += size;
    return true;
}

static bool decrypt_and_hash(noise *state, const uint8_t *in, size_t size, uint8_t *plain)
{
    if (!decrypt(&state->handshake, state->hash, in, size, plain))
        return false;
    mix_hash(state, in, size);
    return true;
}

static void finish_message(noise *state)
{
    if (++state->step < HANDSHAKE_MESSAGES)
        return;
    noise_cipher *first = state->initiator ? &state->sending : &state->receiving;
    noise_cipher *second = state->initiator ? &state->receiving : &state->sending;
    hkdf(state->chaining_key, (const uint8_t *)"", 0, first->key, second->key);
    first->keyed = second->keyed = true;
    sodium_memzero(state->chaining_key, KEY_SIZE);
    sodium_memzero(&state->handshake, sizeof state->handshake);
    sodium_memzero(&state->ephemeral, sizeof state->ephemeral);
    sodium_memzero(state->own.secret, KEY_SIZE);
}

void noise_start(noise *state, bool initiator, const key_pair *own, const char *prologue)
{
    *state = (noise){.initiator = initiator, .own = *own};
    memcpy(state->hash, protocol_name, KEY_SIZE);
    memcpy(state->chaining_key, protocol_name, KEY_SIZE);
    mix_hash(state, (const uint8_t *)prologue, strlen(prologue));
}

bool noise_established(const noise *state)
{
    return state->step == HANDSHAKE_MESSAGES && !state->failed;
}

static bool our_turn(const noise *state)
{
    return (state->step % 2 == 0) == state->initiator;
}

static bool write_token(noise *state, enum token token, uint8_t **out)
{
    if (token == S)
        return encrypt_and_hash(state, state->own.public_key, KEY_SIZE, out);
    if (token != E)
        return mix_exchange(state, token);
    key_pair_generate(&state->ephemeral);
    memcpy(*out, state->ephemeral.public_key, KEY_SIZE);
    mix_hash(state, *out, KEY_SIZE);
    *out += KEY_SIZE;
    return true;
}

static bool write_handshake(noise *state, const uint8_t *payload, size_t size, uint8_t *out,
                            size_t *out_size)
{
    uint8_t *at = out;
    if (!our_turn(state) || size > NOISE_MAX_MESSAGE - NOISE_MAX_OVERHEAD)
        return false;
    for (const enum token *token = pattern[state->step]; *token != END; token++)
        if (!write_token(state, *token, &at))
            return false;
    if (!encrypt_and_hash(state, payload, size, &at))
        return false;
    *out_size = (size_t)(at - out);
    finish_message(state);
    return true;
}

static bool read_token(noise *state, enum token token, const uint8_t **in, size_t *size)
{
    if (token != E && token != S)
        return mix_exchange(state, token);
    size_t needed = KEY_SIZE + (token == S ? tag_size(&state->handshake) : 0);
    if (*size < needed)
        return false;
    const uint8_t *key = *in;
    *in += needed;
    *size -= needed;
    if (token == S)
        return decrypt_and_hash(state, key, needed, state->remote_key);
    memcpy(state->remote_ephemeral, key, KEY_SIZE);
    mix_hash(state, key, KEY_SIZE);
    return true;
}

static bool read_handshake(noise *state, const uint8_t *in, size_t size, uint8_t *payload,
                           size_t *payload_size)
{
    if (our_turn(state))
        return false;
    for (const enum token *token = pattern[state->step]; *token != END; token++)
        if (!read_token(state, *token, &in, &size))
            return false;
    if (!decrypt_and_hash(state, in, size, payload))
        return false;
    *payload_size = size - tag_size(&state->handshake);
    finish_message(state);
    return true;
}

bool noise_write(noise *state, const uint8_t *payload, size_t size, uint8_t *out, size_t *out_size)
{
    if (state->failed)
        return false;
    if (noise_established(state)) {
        *out_size = size + NOISE_TAG;
        state->failed =
            *out_size > NOISE_MAX_MESSAGE || !encrypt(&state->sending, NULL, payload, size, out);
    } else {
        state->failed = !write_handshake(state, payload, size, out, out_size);
    }
    return !state->failed;
}

bool noise_read(noise *state, const uint8_t *in, size_t size, uint8_t *payload,
                size_t *payload_size)
{
    if (state->failed || size > NOISE_MAX_MESSAGE || size < NOISE_TAG) {
        state->failed = true;
    } else if (noise_established(state)) {
        *payload_size = size - NOISE_TAG;
        state->failed = !decrypt(&state->receiving, NULL, in, size, payload);
    } else {
        state->failed = !read_handshake(state, in, size, payload, payload_size);
    }
    return !state->failed;
}

void noise_wipe(noise *state)
{
    sodium_memzero(state, sizeof *state);
    state->failed = true;
}
