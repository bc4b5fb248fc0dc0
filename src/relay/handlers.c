/* What the relay does when its session calls: apply the rules, log, and report desyncs. */
#include <inttypes.h>
#include <string.h>

#include "relay/desync_report.h"
#include "relay/state.h"

/* Requests come by the thousand, so their lines are not even formatted unless they are wanted. */
static bool is_tracing(const relay *self)
{
    return self->config->log_level >= PT_LOG_TRACE;
}

static void log_seat(const relay *self, pt_id id)
{
    pt_peer_info peer;
    if (pt_session_peer(self->rules.session, id, &peer))
        log_line(&self->log, PT_LOG_DEBUG, "peer %" PRIu64 " at %s has slot %d and record %" PRIu64,
                 id, peer.address, peer.slot, peer.record);
}

static void on_joined(void *user, pt_id peer, int32_t slot)
{
    relay *self = user;
    log_seat(self, peer);
    rules_handlers.joined(&self->rules, peer, slot);
}

static void on_resumed(void *user, pt_id old, pt_id peer)
{
    relay *self = user;
    log_seat(self, peer);
    rules_handlers.resumed(&self->rules, old, peer);
}

static void on_left(void *user, pt_id peer, pt_reason reason)
{
    relay *self = user;
    rules_handlers.left(&self->rules, peer, reason);
}

static bool on_request(void *user, const pt_request *request)
{
    static const char *const verbs[] = {[PT_REQUEST_CREATE] = "create",
                                        [PT_REQUEST_WRITE] = "write",
                                        [PT_REQUEST_REMOVE] = "remove"};
    relay *self = user;
    bool allowed = rules_handlers.allow(&self->rules, request);
    pt_schema_type type;
    if (is_tracing(self) && pt_schema_type_at(self->config->game.schema, request->type, &type)) {
        bool writes = request->kind == PT_REQUEST_WRITE;
        log_line(&self->log, PT_LOG_TRACE, "peer %" PRIu64 " asks to %s %s%s%s: %s", request->peer,
                 verbs[request->kind], type.name, writes ? "." : "",
                 writes ? type.fields[request->field].name : "", allowed ? "allowed" : "refused");
    }
    return allowed;
}

static void on_action(void *user, pt_id peer, const pt_action *action)
{
    relay *self = user;
    if (is_tracing(self))
        log_line(&self->log, PT_LOG_TRACE, "peer %" PRIu64 " does action %u on record %" PRIu64,
                 peer, action->kind, action->target);
    rules_handlers.action(&self->rules, peer, action);
}

static void show_count(const relay *self, const char *fact, uint64_t count)
{
    pt_agent_set_fact(self->rules.agent, fact, count ? pt_uint(count) : pt_none());
}

static void on_desync(void *user, const pt_desync *desync)
{
    relay *self = user;
    const char *why = report_writer_refusal(self->reports, self->rules.now_ms);
    if (!why) {
        report_writer_start(self->reports, desync->peer,
                            desync_report_build(self->config, self->rules.session, desync),
                            self->rules.now_ms);
        return;
    }
    show_count(self, "reports_skipped", report_writer_skipped(self->reports));
    pt_agent_event(self->rules.agent, "report", desync->peer,
                   "no desync report for %s: %s (%" PRIu64 " skipped so far)", desync->name, why,
                   report_writer_skipped(self->reports));
}

/* The agent logs every event as information. Trouble with the accounts must show in a quieter log
 * too. */
static void on_event(void *user, const char *kind, pt_id peer, const char *text)
{
    const relay *self = user;
    (void)peer;
    if (self->config->log_level < PT_LOG_INFO && strcmp(kind, "accounts") == 0)
        log_line(&self->log, PT_LOG_ERROR, "%s: %s", kind, text);
}

void relay_announce_report(relay *self)
{
    report_outcome outcome;
    if (!report_writer_collect(self->reports, &outcome))
        return;
    show_count(self, "reports", report_writer_written(self->reports));
    if (outcome.path)
        pt_agent_event(self->rules.agent, "report", outcome.peer, "wrote the desync report %s",
                       outcome.path);
    else
        pt_agent_event(self->rules.agent, "report", outcome.peer,
                       "could not write the desync report: %s; check --desync-dir",
                       outcome.error.text);
}

const pt_session_handlers relay_handlers = {.joined = on_joined,
                                            .resumed = on_resumed,
                                            .left = on_left,
                                            .allow = on_request,
                                            .action = on_action,
                                            .event = on_event,
                                            .desync = on_desync};
