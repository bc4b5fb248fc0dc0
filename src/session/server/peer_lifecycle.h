/* Creates a peer for each connection, frees dropped peers, and applies the game's decisions to
 * admit, refuse or kick one. */
#ifndef SESSION_SERVER_PEER_LIFECYCLE_H
#define SESSION_SERVER_PEER_LIFECYCLE_H

#include "net/transport.h"
#include "peertop/session.h"

/* Link handlers, whose `user` is the session. */
void peer_lifecycle_on_opened(void *user, link_conn *conn);
void peer_lifecycle_on_closed(void *user, link_conn *conn, uint32_t code);
/* Reports and frees the dropped peers, unless they are held. */
void peer_lifecycle_sweep(pt_session *session);
/* Keeps dropped peers valid while handlers run. Pass its result to peer_lifecycle_release(), which
 * sweeps. */
bool peer_lifecycle_hold(pt_session *session);
void peer_lifecycle_release(pt_session *session, bool was_held);

#endif
