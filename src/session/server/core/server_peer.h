/* Finds, sends to and drops one peer. A dropped peer stays valid, with a NULL `conn`, until
 * peer_lifecycle_sweep() frees it. */
#ifndef SESSION_SERVER_CORE_SERVER_PEER_H
#define SESSION_SERVER_CORE_SERVER_PEER_H

#include "session/common/outbox.h"
#include "session/server/core/state.h"

/* These find only a connected peer, and only an admitted one. `session` may be NULL. */
server_peer *server_peer_find(const pt_session *session, pt_id id);
server_peer *server_peer_find_player(const pt_session *session, pt_id id);
pt_sync server_peer_sync(const server_peer *peer);
/* These send reliably, and drop the peer if that fails. */
void server_peer_send(server_peer *peer, outbox *box);
void server_peer_send_id(server_peer *peer, play_message type, pt_id record);
/* Tells the peer why, and closes its connection, unless it is already dropped. A NULL or empty text
 * becomes the reason's default. */
void server_peer_drop(server_peer *peer, pt_reason reason, const char *text);
/* The same, with advice for admins: a literal, or NULL for the default. Returns false. */
bool server_peer_reject(server_peer *peer, pt_reason reason, const char *advice, const char *format,
                        ...) PT_PRINTF(4, 5);
/* For a connection that is already closed: nothing is sent. */
void server_peer_mark_dropped(server_peer *peer, pt_reason reason, const char *text);
/* Drops every player. With PT_REASON_STOPPING, also the peers that are still joining. */
void server_peer_drop_all(pt_session *session, pt_reason reason);
/* outbox_open(), for a peer's connection. What is sent is counted as traffic. */
void server_peer_open(server_peer *peer, outbox *box, delivery how);

#endif
