/* Replaces a player's whole copy, and checks it by its hash. Each resync has exactly one result. */
#ifndef SESSION_SERVER_REPLICATION_RESYNC_H
#define SESSION_SERVER_REPLICATION_RESYNC_H

#include "session/common/outbox.h"
#include "session/server/core/state.h"

/* The handler of the `resync` admin command. `user` is the session. */
void resync_run_command(const pt_call *request, void *user);
/* Call once a second. Sends progress to the admin whose command waits for this peer. */
void resync_report_progress(pt_session *session, const server_peer *peer);
/* Call these before and after writing the whole records of one update. */
void resync_write_begin(server_peer *peer, outbox *box);
void resync_write_end(const pt_session *session, server_peer *peer, outbox *box);
void resync_check_hash(pt_session *session, server_peer *peer, message *answer);
/* Does nothing unless a resync is in progress. */
void resync_finish(pt_session *session, server_peer *peer, pt_resync_result result);

#endif
