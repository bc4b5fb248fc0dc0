/* Finds which fields a diverged player has wrong, by comparing its values with the server's at the
 * same version. Past values are kept only while a diff runs, so a healthy session pays nothing. A
 * player whose copy is older than the first of them is asked again until it has caught up. */
#ifndef SESSION_SERVER_REPLICATION_DESYNC_DIFF_H
#define SESSION_SERVER_REPLICATION_DESYNC_DIFF_H

#include "session/server/core/state.h"
#include "wire/message.h"

/* Compares this record, and every other one on which the peer has mismatched. */
void desync_diff_start(pt_session *session, replica *trigger, uint64_t version);
/* For a replica with a `watch`: call these when its record has a new version, or is removed. */
void desync_diff_save_version(const replica *copy);
void desync_diff_unwatch(replica *copy);
void desync_diff_on_fetched(server_peer *peer, message *answer);
/* Reports and ends the peer's diff if it is complete or timed out, or the peer was dropped. */
void desync_diff_update(pt_session *session, server_peer *peer);

#endif
