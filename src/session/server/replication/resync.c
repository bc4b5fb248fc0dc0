#include "session/server/replication/resync.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/util.h"
#include "session/common/fields.h"
#include "session/schema/schema.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/events.h"
#include "session/server/core/server_peer.h"
#include "session/server/replication/replicas.h"

enum { RESYNC_DEADLINE_MS = 30000 };
enum { MAX_LISTED_BYTES = 600 }; /* of failures in one answer */

/* One `resync` command, which may be waiting for many peers. */
typedef struct resync_call {
    pt_id id;
    size_t asked, waiting, converged;
    uint64_t reported_ms; /* when progress was last sent */
    buffer failures;
} resync_call;

static const char *const result_texts[] = {
    [PT_RESYNC_CONVERGED] = "converged: its copy matches the session's",
    [PT_RESYNC_DIFFERS] = "still differs after taking the snapshot",
    [PT_RESYNC_DEADLINE] = "missed the deadline of 30 s for its resync",
    [PT_RESYNC_PEER_LEFT] = "left before its resync ended",
    [PT_RESYNC_ROOM_CHANGED] = "was not checked: the room changed during its resync; run it again"};

bool pt_session_resync(pt_session *session, pt_id id, pt_error *error)
{
    if (!check_not_null(session, error))
        return false;
    server_peer *peer = server_peer_find_player(session, id);
    if (!peer)
        return fail(error, "peer %" PRIu64 " is not a player in this session", id);
    if (peer->resync.stage != RESYNC_IDLE)
        return fail(error, "%s is busy with another resync", peer->name);
    peer->resync.stage = RESYNC_ASKED;
    peer->resync.number++;
    peer->resync.sent = 0;
    peer->resync.room = session->room;
    peer->resync.deadline_ms = session->now_ms + RESYNC_DEADLINE_MS;
    agent_bridge_sync(peer);
    return true;
}

size_t pt_session_resync_all(pt_session *session)
{
    if (!session)
        return 0;
    size_t started = 0;
    for (const server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        started += pt_session_resync(session, peer->entry.id, NULL);
    return started;
}

void resync_write_begin(server_peer *peer, outbox *box)
{
    if (peer->resync.stage != RESYNC_ASKED)
        return;
    peer->resync.stage = RESYNC_SENDING;
    peer->resync.in_full_copy = true;
    peer->settings_version = 0;
    for (replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
        replica_queue(copy, &peer->to_send_whole);
    outbox_add(box, PLAY_FULL_COPY_BEGIN);
}

/* The player ignores updates during a full copy, so at its end each record is as it was sent. */
static uint64_t full_copy_hash(const pt_session *session, const server_peer *peer)
{
    uint32_t settings = fields_hash(session->settings, session->schema->setting_count);
    uint64_t hash = fields_hash_term(0, session->room, settings);
    for (const replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
        hash += copy->hash_term;
    return hash;
}

/* The full copy is ended even if its resync has failed, or the player would wait forever. */
void resync_write_end(const pt_session *session, server_peer *peer, outbox *box)
{
    if (!peer->resync.in_full_copy || peer->to_send_whole)
        return;
    peer->resync.in_full_copy = false;
    if (peer->resync.stage == RESYNC_SENDING)
        peer->resync.stage = RESYNC_CHECKING;
    peer->resync.hash = full_copy_hash(session, peer);
    put_uint(outbox_add(box, PLAY_FULL_COPY_END), FULL_COPY_NUMBER, peer->resync.number);
}

void resync_check_hash(pt_session *session, server_peer *peer, message *answer)
{
    if (peer->resync.stage != RESYNC_CHECKING ||
        get_uint(answer, FULL_COPY_NUMBER) != peer->resync.number)
        return;
    peer->resync.failed = get_uint(answer, FULL_COPY_HASH) != peer->resync.hash;
    if (!peer->resync.failed) {
        outbox box;
        peer->compared = true;
        peer->unchecked_until_ms = 0;
        for (replica *copy = id_map_first(&peer->replicas); copy; copy = id_map_next(copy))
            replica_clear_mismatches(copy);
        server_peer_open(peer, &box, DELIVER_RELIABLE);
        outbox_add(&box, PLAY_RESYNCED);
        server_peer_send(peer, &box);
    }
    resync_finish(session, peer, peer->resync.failed ? PT_RESYNC_DIFFERS : PT_RESYNC_CONVERGED);
}

static void add_failure(resync_call *call, const char *name, const char *what)
{
    if (call->failures.size > MAX_LISTED_BYTES)
        return;
    buffer_separate(&call->failures, "; ");
    buffer_printf(&call->failures, "%s %s", name, what);
}

static void answer_resync(pt_agent *agent, resync_call *call, const char *last_name)
{
    const char *failures = buffer_text(&call->failures);
    if (call->asked == 1 && call->converged == 1)
        pt_agent_answer(agent, call->id, PT_DONE, "%s %s", last_name,
                        result_texts[PT_RESYNC_CONVERGED]);
    else if (call->converged == call->asked)
        pt_agent_answer(agent, call->id, PT_DONE,
                        "all %zu players converged: their copies match the session's", call->asked);
    else if (call->asked == 1)
        pt_agent_answer(agent, call->id, PT_FAILED, "%s", failures);
    else
        pt_agent_answer(agent, call->id, PT_FAILED, "%zu of %zu players converged; %s",
                        call->converged, call->asked, failures);
}

static void release(resync_call *call)
{
    buffer_free(&call->failures);
    free(call);
}

static void report_count(pt_session *session, resync_call *call)
{
    call->reported_ms = session->now_ms;
    pt_agent_progress(session->agent, call->id, "%zu of %zu players have converged",
                      call->converged, call->asked);
}

void resync_report_progress(pt_session *session, const server_peer *peer)
{
    resync_call *call = peer->resync.call;
    size_t total = id_map_count(&peer->replicas);
    if (!call)
        return;
    if (call->asked > 1) {
        if (call->reported_ms < session->measured_ms) /* not yet in this round of the peers */
            report_count(session, call);
    } else if (peer->resync.stage == RESYNC_CHECKING) {
        pt_agent_progress(session->agent, call->id, "sent %s the snapshot; waiting for its hash",
                          peer->name);
    } else {
        pt_agent_progress(session->agent, call->id, "sent %s %zu of %zu records", peer->name,
                          MIN(peer->resync.sent, total), total);
    }
}

static void count_result(pt_session *session, server_peer *peer, pt_resync_result result)
{
    resync_call *call = peer->resync.call;
    if (!call)
        return;
    peer->resync.call = NULL;
    if (result == PT_RESYNC_CONVERGED)
        call->converged++;
    else
        add_failure(call, peer->name, result_texts[result]);
    if (--call->waiting == 0) {
        answer_resync(session->agent, call, peer->name);
        release(call);
    } else if (call->waiting % (call->asked / 20 + 1) == 0) {
        report_count(session, call);
    }
}

void resync_run_command(const pt_call *request, void *user)
{
    pt_session *session = user;
    resync_call *call = calloc(1, sizeof *call);
    if (!call) {
        pt_agent_answer(request->agent, request->id, PT_FAILED, "out of memory");
        return;
    }
    call->id = request->id;
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer)) {
        if (request->peer ? peer->entry.id != request->peer : peer->slot == PT_NO_SLOT)
            continue;
        call->asked++;
        if (pt_session_resync(session, peer->entry.id, NULL)) {
            peer->resync.call = call;
            call->waiting++;
        } else if (peer->slot == PT_NO_SLOT) {
            add_failure(call, peer->name, "has not been admitted yet");
        } else {
            add_failure(call, peer->name, "is busy with another resync");
        }
    }
    if (call->waiting) {
        pt_agent_progress(request->agent, call->id, "sending a snapshot to %zu player%s",
                          call->waiting, call->waiting == 1 ? "" : "s");
        return; // NOLINT(clang-analyzer-unix.Malloc): the peers that it waits for hold it
    }
    pt_agent_answer(request->agent, call->id, PT_REFUSED, "%s",
                    call->asked ? buffer_text(&call->failures) : "there are no players to resync");
    release(call);
}

void resync_finish(pt_session *session, server_peer *peer, pt_resync_result result)
{
    if (peer->resync.stage == RESYNC_IDLE)
        return;
    peer->resync.stage = RESYNC_IDLE;
    events_emit(session, "resync", peer, "%s %s", peer->name, result_texts[result]);
    agent_bridge_sync(peer);
    count_result(session, peer, result);
    if (session->handlers.resynced)
        session->handlers.resynced(session->user, peer->entry.id, result);
}
