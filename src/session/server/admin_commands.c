/* What an admin can do to any session: kick, resync, and change a setting. */
#include <stdlib.h>

#include "base/util.h"
#include "session/server/core/agent_bridge.h"

enum { MAX_LISTED_BYTES = 600 }; /* of failures in one answer */

/* One `resync` command, which may be waiting for many peers. */
typedef struct resync_call {
    pt_id id;
    size_t asked, waiting, converged;
    uint64_t told_ms; /* when the admin last heard how it is going */
    buffer failures;
} resync_call;

static void run_kick(const pt_call *call, void *user)
{
    pt_session *session = user;
    const server_peer *peer = id_map_find(&session->peers, call->peer);
    if (!peer || !peer->conn) {
        pt_agent_answer(call->agent, call->id, PT_REFUSED, "that peer has left");
        return;
    }
    buffer done = {0};
    buffer_printf(&done, "%s was kicked%s", peer->name,
                  peer->slot == PT_HOST_SLOT && session->players > 1
                      ? "; without a host, the other players were dropped too"
                      : "");
    pt_session_kick(session, call->peer, call->args[0]);
    pt_agent_answer(call->agent, call->id, PT_DONE, "%s", buffer_text(&done));
    buffer_free(&done);
}

static void note_failure(resync_call *call, const char *name, const char *what)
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
                        result_text(PT_RESYNC_CONVERGED));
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

static void tell_count(pt_session *session, resync_call *call)
{
    call->told_ms = session->now_ms;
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
        if (call->told_ms < session->measured_ms) /* not yet in this round of the peers */
            tell_count(session, call);
    } else if (peer->resync.stage == RESYNC_CHECKING) {
        pt_agent_progress(session->agent, call->id, "sent %s the snapshot; waiting for its hash",
                          peer->name);
    } else {
        pt_agent_progress(session->agent, call->id, "sent %s %zu of %zu records", peer->name,
                          MIN(peer->resync.sent, total), total);
    }
}

void count_result(pt_session *session, server_peer *peer, pt_resync_result result)
{
    resync_call *call = peer->resync.call;
    if (!call)
        return;
    peer->resync.call = NULL;
    if (result == PT_RESYNC_CONVERGED)
        call->converged++;
    else
        note_failure(call, peer->name, result_text(result));
    if (--call->waiting == 0) {
        answer_resync(session->agent, call, peer->name);
        release(call);
    } else if (call->waiting % (call->asked / 20 + 1) == 0) {
        tell_count(session, call);
    }
}

static void include(pt_session *session, resync_call *call, server_peer *peer)
{
    call->asked++;
    if (pt_session_resync(session, peer->entry.id, NULL)) {
        peer->resync.call = call;
        call->waiting++;
    } else {
        note_failure(call, peer->name,
                     peer->slot == PT_NO_SLOT ? "has not been admitted yet"
                                              : "is busy with another resync");
    }
}

static void resync_run_command(const pt_call *request, void *user)
{
    pt_session *session = user;
    resync_call *call = calloc(1, sizeof *call);
    if (!call) {
        pt_agent_answer(request->agent, request->id, PT_FAILED, "out of memory");
        return;
    }
    call->id = request->id;
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (request->peer ? peer->entry.id == request->peer : peer->slot != PT_NO_SLOT)
            include(session, call, peer);
    if (call->waiting) {
        pt_agent_progress(request->agent, call->id, "sending a snapshot to %zu player%s",
                          call->waiting, call->waiting == 1 ? "" : "s");
        return; // NOLINT(clang-analyzer-unix.Malloc): the peers that it waits for hold it
    }
    pt_agent_answer(request->agent, call->id, PT_REFUSED, "%s",
                    call->asked ? buffer_text(&call->failures) : "there are no players to resync");
    release(call);
}

static void describe_setting(buffer *out, const pt_session *session, int number)
{
    const pt_field *field = &session->schema->settings[number].field;
    buffer_printf(out, "%s is ", field->name);
    if (session->pending[number].kind != PT_NONE) {
        fields_describe(out, field, &session->pending[number]);
        buffer_puts(out, " from the next room; this room stays ");
    }
    fields_describe(out, field, &session->settings[number]);
}

static void change_setting(const pt_call *call, void *user)
{
    pt_session *session = user;
    int number = pt_schema_find_setting(session->schema, call->name);
    if (!pt_session_change_setting(session, number, call->value)) {
        pt_agent_answer(call->agent, call->id, PT_FAILED, "%s cannot take that value", call->name);
        return;
    }
    buffer text = {0};
    describe_setting(&text, session, number);
    pt_agent_answer(call->agent, call->id, PT_DONE, "%s", buffer_text(&text));
    buffer_free(&text);
}

static void change_auto_resync(const pt_call *call, void *user)
{
    pt_session_set_auto_resync(user, call->value.as.flag);
    pt_agent_answer(call->agent, call->id, PT_DONE, AUTO_RESYNC " is %s",
                    call->value.as.flag ? "on" : "off");
}

bool add_commands(pt_session *session, pt_agent *agent, pt_error *error)
{
    const pt_command commands[] = {
        {.name = "kick",
         .usage = "PEER [REASON...]",
         .help = "Remove a player, who is shown the reason",
         .run = run_kick,
         .user = session,
         .destructive = true},
        {.name = "resync",
         .usage = "[PEER]",
         .help = "Send the true state to one player or to all, and check their copies",
         .run = resync_run_command,
         .user = session}};
    for (size_t i = 0; i < COUNT(commands); i++)
        if (!pt_agent_add_command(agent, &commands[i], error))
            return false;
    for (size_t i = 0; i < session->schema->setting_count; i++) {
        const setting_definition *definition = &session->schema->settings[i];
        pt_setting setting = {.field = definition->field,
                              .help = definition->help,
                              .change = change_setting,
                              .user = session};
        if (!pt_agent_add_setting(agent, &setting, error))
            return false;
    }
    pt_setting automatic = {.field = {AUTO_RESYNC, PT_BOOL, NULL},
                            .help = "Resync a player as soon as it diverges",
                            .change = change_auto_resync,
                            .user = session};
    return pt_agent_add_setting(agent, &automatic, error);
}
