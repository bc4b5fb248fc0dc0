/* Finds, sends to and drops one peer. A dropped peer stays valid, with a NULL `conn`, until
 * peer_lifecycle_sweep() frees it. */
#ifndef SESSION_SERVER_CORE_SERVER_PEER_H
#define SESSION_SERVER_CORE_SERVER_PEER_H

#include "session/common/outbox.h"
#include "session/server/core/state.h"

/* NULL unless the peer is admitted and still connected. */
server_peer *server_peer_find_player(const pt_session *session, pt_id id);
pt_sync server_peer_sync(const server_peer *peer);
/* Sends a reliable outbox, and drops the peer if that fails. */
void server_peer_send(pt_session *session, server_peer *peer, outbox *box);

/* Tells the peer why, and closes its connection. Does nothing if it is already dropped. */
void server_peer_drop(pt_session *session, server_peer *peer, pt_reason reason, const char *format,
                      ...) PT_PRINTF(4, 5);
/* Drops the peer, and returns false. `advice` is a literal, or NULL for the reason's default. */
bool server_peer_reject(pt_session *session, server_peer *peer, pt_reason reason,
                        const char *advice, const char *text);
/* For a connection that is already closed: nothing is sent. */
void server_peer_mark_dropped(pt_session *session, server_peer *peer, pt_reason reason,
                              const char *text);
/* Drops every player. With PT_REASON_STOPPING, also the peers that are still joining. */
void server_peer_drop_all(pt_session *session, pt_reason reason);

#endif
