/* Checks the hashes that a player reports against the server's records. */
#ifndef SESSION_SERVER_REPLICATION_SYNC_H
#define SESSION_SERVER_REPLICATION_SYNC_H

#include "session/server/core/state.h"
#include "wire/message.h"

void sync_check_report(pt_session *session, server_peer *peer, message *report);
/* Call each time the peer is served. Applies deadlines, and starts an automatic resync. */
void sync_update(pt_session *session, server_peer *peer);

#endif
