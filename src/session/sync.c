/* Finds out whether a player's copy is right, and replaces it on request. */
#include <inttypes.h>

#include "base/util.h"
#include "session/bridge.h"

enum { MISMATCHES_TO_DIVERGE = 2, RESYNC_DEADLINE_MS = 30000 };

pt_sync sync_of(const member *peer)
{
    if (peer->resync.stage != RESYNC_IDLE)
        return PT_SYNC_RESYNCING;
    if (peer->diverged || peer->resync.failed)
        return PT_SYNC_DIVERGED;
    return peer->compared ? PT_SYNC_OK : PT_SYNC_UNKNOWN;
}

pt_sync pt_session_sync(const pt_session *session, pt_id id)
{
    const member *peer = member_playing(session, id);
    return peer ? sync_of(peer) : PT_SYNC_UNKNOWN;
}

void sync_clear(replica *copy)
{
    copy->peer->diverged -= copy->mismatches == MISMATCHES_TO_DIVERGE;
    copy->mismatches = 0;
}

/* In a large world, the rotation could take minutes to come back to this record. */
static void ask_again(pt_session *session, const replica *copy)
{
    outbox box;
    outbox_open(&box, copy->peer->conn, DELIVER_RELIABLE);
    if (outbox_has_room(&box))
        put_uint(outbox_add(&box, PLAY_RECHECK), ITEM_ID, copy->entry.id);
    member_send(session, copy->peer, &box);
}

static void count_mismatch(pt_session *session, replica *copy, uint64_t version)
{
    member *peer = copy->peer;
    if (copy->mismatches == MISMATCHES_TO_DIVERGE)
        return;
    if (++copy->mismatches < MISMATCHES_TO_DIVERGE)
        ask_again(session, copy);
    else if (peer->diverged++ == 0)
        session_event(session, "diverged", peer,
                      "%s diverged on %s %" PRIu64 " at version %" PRIu64 "; resync mends it",
                      peer->name, copy->record->type->name, copy->entry.id, version);
}

void sync_check_report(pt_session *session, member *peer, message *report)
{
    replica *copy = id_map_find(&peer->replicas, get_uint(report, ITEM_ID));
    uint64_t version = get_uint(report, ITEM_VERSION);
    uint32_t hash;
    if (!copy || peer->resync.stage != RESYNC_IDLE || !master_hash_at(copy->record, version, &hash))
        return;
    if (get_uint(report, ITEM_HASH) == hash) {
        peer->compared = true;
        sync_clear(copy);
    } else {
        count_mismatch(session, copy, version);
    }
    bridge_sync(session, peer);
}

bool pt_session_resync(pt_session *session, pt_id id, pt_error *error)
{
    member *peer = member_playing(session, id);
    if (!peer)
        return fail(error, "peer %" PRIu64 " is not a player in this session", id);
    if (peer->resync.stage != RESYNC_IDLE)
        return fail(error, "%s is busy with another resync", peer->name);
    peer->resync.stage = RESYNC_ASKED;
    peer->resync.number++;
    peer->resync.deadline_ms = session->now_ms + RESYNC_DEADLINE_MS;
    bridge_sync(session, peer);
    return true;
}

void resync_write_begin(member *peer, outbox *box)
{
    if (peer->resync.stage != RESYNC_ASKED)
        return;
    peer->resync.stage = RESYNC_SENDING;
    peer->resync.unfinished = true;
    peer->settings_edition = 0;
    for (replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
        replica_queue(copy, &peer->to_send_whole);
    outbox_add(box, PLAY_SNAPSHOT_BEGIN);
}

/* The player takes no update inside a snapshot, so at its end each record is as it was sent. */
static uint64_t snapshot_hash(const pt_session *session, const member *peer)
{
    uint32_t settings = fields_hash(session->settings, session->schema->setting_count);
    uint64_t hash = fields_share(0, session->room, settings);
    for (const replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
        hash += copy->share;
    return hash;
}

/* A snapshot that missed its deadline is still ended, or the player would wait for ever. */
void resync_write_end(const pt_session *session, member *peer, outbox *box)
{
    if (!peer->resync.unfinished || peer->to_send_whole)
        return;
    peer->resync.unfinished = false;
    if (peer->resync.stage == RESYNC_SENDING)
        peer->resync.stage = RESYNC_CHECKING;
    peer->resync.hash = snapshot_hash(session, peer);
    put_uint(outbox_add(box, PLAY_SNAPSHOT_END), SNAPSHOT_NUMBER, peer->resync.number);
}

static void confirm(pt_session *session, member *peer)
{
    outbox box;
    peer->compared = true;
    for (replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
        sync_clear(copy);
    outbox_open(&box, peer->conn, DELIVER_RELIABLE);
    outbox_add(&box, PLAY_RESYNCED);
    member_send(session, peer, &box);
}

void resync_check_hash(pt_session *session, member *peer, message *answer)
{
    if (peer->resync.stage != RESYNC_CHECKING ||
        get_uint(answer, SNAPSHOT_NUMBER) != peer->resync.number)
        return;
    peer->resync.failed = get_uint(answer, SNAPSHOT_HASH) != peer->resync.hash;
    if (!peer->resync.failed)
        confirm(session, peer);
    resync_finish(session, peer, peer->resync.failed ? PT_RESYNC_DIFFERS : PT_RESYNC_CONVERGED);
}

const char *resync_explain(pt_resync_result result)
{
    static const char *const texts[] = {
        [PT_RESYNC_CONVERGED] = "converged: its copy matches the session's",
        [PT_RESYNC_DIFFERS] = "still differs after taking the snapshot",
        [PT_RESYNC_DEADLINE] = "missed the deadline of 30 s for its resync",
        [PT_RESYNC_PEER_LEFT] = "left before its resync ended"};
    return texts[result];
}

void resync_finish(pt_session *session, member *peer, pt_resync_result result)
{
    if (peer->resync.stage == RESYNC_IDLE)
        return;
    peer->resync.stage = RESYNC_IDLE;
    session_event(session, "resync", peer, "%s %s", peer->name, resync_explain(result));
    bridge_sync(session, peer);
    bridge_resync_ended(session, peer, result);
    if (session->handlers.resynced)
        session->handlers.resynced(session->user, peer->entry.id, result);
}
