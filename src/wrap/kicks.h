/* Ends a connection at both ends, by giving each a disconnect that seems to come from the other. */
#ifndef WRAP_KICKS_H
#define WRAP_KICKS_H

#include "wrap/state.h"

/* These two are for game_sender, with the wrap as `user`. A removal with neither an admin nor a ban
 * is of a player who used own_connect_data. */
bool kicks_possible(void *user, const tracked_peer *peer, pt_error *why);
void kicks_start(void *user, tracked_peer *peer, const removal *how);
/* Gives the code and admin of the peer's kick, if one has begun. */
bool kicks_pending(const wrap *self, const tracked_peer *peer, removal *out);
/* For follow_hooks. */
bool kicks_note_leaving(void *user, tracked_peer *peer);
void kicks_update(wrap *self);
/* Ends the kicks on a socket that is about to be removed; with NULL, all of them. */
void kicks_abandon(wrap *self, const server_socket *socket);

/* Queues one disconnect, with no resend. */
bool kicks_send_disconnect(server_socket *socket, const connection_id *id, bool to_player,
                           uint32_t code);
/* Answers a connect that the shim has dropped because of a ban. */
void kicks_refuse_connect(server_socket *socket, const follow_datagram *connect);

#endif
