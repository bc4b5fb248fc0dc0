#include "session/common/join_crypto.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum { ENVELOPE = 16, TOKEN_PART = PT_TOKEN_SIZE / 4, DIGEST_AT = 2 * TOKEN_PART };

bool join_crypto_wrap(noise *state, play_message type, const pt_writer *payload, buffer *packet)
{
    uint8_t nothing[1];
    pt_writer empty = pt_writer_over(nothing, 0);
    payload = payload ? payload : &empty;
    size_t capacity = payload->size + NOISE_MAX_OVERHEAD;
    size_t size;
    uint8_t *sealed = payload->failed ? NULL : malloc(2 * capacity + ENVELOPE);
    bool ok = sealed && noise_write(state, payload->data, payload->size, sealed, &size);
    buffer_free(packet);
    if (ok) {
        pt_writer writer = pt_writer_over(sealed + capacity, capacity + ENVELOPE);
        draft out = message_begin(&writer, type);
        if (type == PLAY_HELLO)
            put_uint(out, JOIN_VERSION, PLAY_VERSION);
        put_bytes(out, JOIN_NOISE, sealed, size);
        buffer_append(packet, writer.data, writer.size);
    }
    free(sealed);
    return ok && !packet->failed;
}

bool join_crypto_unwrap(noise *state, message *in, buffer *payload)
{
    pt_reader *value = get_key(in, JOIN_NOISE);
    size_t size = 0;
    const uint8_t *sealed = value ? pt_read_bytes(value, &size) : NULL;
    if (size == 0)
        return false;
    buffer_append(payload, sealed, size); /* allocates space: the plaintext is shorter */
    if (payload->failed)
        return false;
    return noise_read(state, sealed, size, (uint8_t *)payload->data, &payload->size);
}

bool join_crypto_open(noise *state, message *in, play_message type, buffer *payload, message *out)
{
    if (!join_crypto_unwrap(state, in, payload))
        return false;
    pt_reader reader = pt_reader_over(payload->data, payload->size);
    return message_read(&reader, out) && out->type == type;
}

void join_crypto_wipe(buffer *secret)
{
    if (secret->data)
        sodium_memzero(secret->data, secret->capacity);
    buffer_free(secret);
}

static void write_key_digest(const uint8_t key[KEY_SIZE], char out[DIGEST_AT + 1])
{
    uint8_t digest[TOKEN_PART];
    crypto_generichash(digest, sizeof digest, key, KEY_SIZE, NULL, 0);
    sodium_bin2hex(out, DIGEST_AT + 1, digest, sizeof digest);
}

void join_crypto_make_token(const uint8_t key[KEY_SIZE], char token[PT_TOKEN_SIZE])
{
    uint8_t secret[TOKEN_PART];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(token, DIGEST_AT + 1, secret, sizeof secret);
    write_key_digest(key, token + DIGEST_AT);
}

bool join_crypto_token_is_from(const uint8_t key[KEY_SIZE], const char *token)
{
    char digest[DIGEST_AT + 1];
    write_key_digest(key, digest);
    return strlen(token) == PT_TOKEN_SIZE - 1 && strcmp(token + DIGEST_AT, digest) == 0;
}
