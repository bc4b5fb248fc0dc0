/* The cryptography of a join: Noise messages inside play messages, and resume tokens. */
#ifndef SESSION_COMMON_JOIN_CRYPTO_H
#define SESSION_COMMON_JOIN_CRYPTO_H

#include "base/buffer.h"
#include "peertop/session.h"
#include "session/common/protocol.h"
#include "wire/message.h"
#include "wire/noise.h"

#define PLAY_PROLOGUE "peertop play 2"

/* Replaces `packet` with a message of that type, which holds the next Noise message. A NULL
 * payload is empty. */
bool join_crypto_wrap(noise *state, play_message type, const pt_writer *payload, buffer *packet);
/* Decrypts the Noise message in `in`. False if it is not authentic. Always wipe `payload`. */
bool join_crypto_unwrap(noise *state, message *in, buffer *payload);
/* The same, then reads a message of this type from `payload` into `out`. */
bool join_crypto_open(noise *state, message *in, play_message type, buffer *payload, message *out);
/* Zeroes a buffer, and frees it. */
void join_crypto_wipe(buffer *secret);

/* A token is random digits, then a digest of the session's key. A player can so avoid sending it to
 * another session, even without a pinned key. */
void join_crypto_make_token(const uint8_t key[KEY_SIZE], char token[PT_TOKEN_SIZE]);
bool join_crypto_token_is_from(const uint8_t key[KEY_SIZE], const char *token);

#endif
