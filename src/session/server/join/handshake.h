/* The server's side of the Noise handshake that carries a player's hello and its welcome. */
#ifndef SESSION_SERVER_JOIN_HANDSHAKE_H
#define SESSION_SERVER_JOIN_HANDSHAKE_H

#include "session/server/core/state.h"
#include "wire/message.h"

/* Drops the peer if its hello has another protocol version. */
bool handshake_check_version(server_peer *peer, message *hello);
/* Call for each message until it returns true, which means that `hello` is filled in. That points
 * into `payload`, which the caller must wipe in every case. */
bool handshake_receive(server_peer *peer, message *in, buffer *payload, message *hello);
void handshake_send_welcome(server_peer *peer, const pt_writer *welcome);
void handshake_release(server_peer *peer);

#endif
