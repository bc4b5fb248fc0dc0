#include "session/server/replication/sync.h"

#include "session/schema/schema.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/events.h"
#include "session/server/core/server_peer.h"
#include "session/server/replication/desync_diff.h"
#include "session/server/replication/replicas.h"
#include "session/server/replication/resync.h"
#include "session/server/replication/server_record.h"

enum { AUTO_RESYNC_APART_MS = 5000, UNCHECKED_MS = 3000 };

pt_sync pt_session_sync(const pt_session *session, pt_id id)
{
    const server_peer *peer = server_peer_find_player(session, id);
    return peer ? server_peer_sync(peer) : PT_SYNC_UNKNOWN;
}

static void count_mismatch(pt_session *session, replica *copy, uint64_t version)
{
    server_peer *peer = copy->peer;
    if (copy->mismatches == MISMATCHES_TO_DIVERGE)
        return;
    if (++copy->mismatches < MISMATCHES_TO_DIVERGE) {
        /* In a large world, the player could take minutes to report this record again. */
        if (link_backlog(peer->conn) < PLAY_MAX_BACKLOG)
            server_peer_send_id(peer, PLAY_RECHECK, copy->entry.id);
    } else if (peer->diverged++ == 0 && !peer->desync_diff) {
        desync_diff_start(session, copy, version);
    }
}

void sync_check_report(pt_session *session, server_peer *peer, message *report)
{
    replica *copy = replica_find(peer, get_uint(report, RECORD_KEY_ID));
    uint64_t version = get_uint(report, RECORD_KEY_VERSION);
    uint32_t hash;
    if (!copy || peer->resync.stage != RESYNC_IDLE)
        return;
    pt_sync before = server_peer_sync(peer);
    size_t diverged_before = peer->diverged;
    if (!server_record_hash_at(copy->record, version, &hash)) {
        /* Too far behind to compare, so "ok" would be a guess. */
        peer->unchecked_until_ms = session->now_ms + UNCHECKED_MS;
    } else if (get_uint(report, RECORD_KEY_HASH) == hash) {
        peer->compared = true;
        replica_clear_mismatches(copy);
    } else {
        count_mismatch(session, copy, version);
    }
    if (server_peer_sync(peer) != before || peer->diverged != diverged_before)
        agent_bridge_sync(peer);
}

void pt_session_set_auto_resync(pt_session *session, bool on)
{
    if (!session)
        return;
    session->auto_resync = on;
    agent_bridge_status(session);
}

void sync_update(pt_session *session, server_peer *peer)
{
    if (peer->unchecked_until_ms && session->now_ms >= peer->unchecked_until_ms) {
        peer->unchecked_until_ms = 0;
        agent_bridge_sync(peer);
    }
    desync_diff_update(session, peer);
    if (peer->resync.room != session->room)
        resync_finish(session, peer, PT_RESYNC_ROOM_CHANGED);
    else if (session->now_ms >= peer->resync.deadline_ms)
        resync_finish(session, peer, PT_RESYNC_DEADLINE);
    /* A copy that still differed after a resync is left for an admin to investigate. */
    if (!session->auto_resync || server_peer_sync(peer) != PT_SYNC_DIVERGED ||
        peer->resync.failed || session->now_ms < peer->auto_resync_ms)
        return;
    peer->auto_resync_ms = session->now_ms + AUTO_RESYNC_APART_MS;
    if (pt_session_resync(session, peer->entry.id, NULL))
        events_emit(session, "resync", peer, "%s is being resynced, because " AUTO_RESYNC " is on",
                    peer->name);
}
