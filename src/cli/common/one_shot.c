#include "cli/common/one_shot.h"

#include "cli/output/output.h"
#include "os/signal.h"

enum { LONGEST_ANSWER_MS = 70000 }; /* an honest session ends every command within a minute */

static void on_report(void *user, const client_report *report)
{
    one_shot *self = user;
    if (report->warning) {
        notify("warning: %s", report->text);
        return;
    }
    self->ended = report->ended;
    self->result = report->result;
    error_set(&self->answer, "%s", report->text);
}

/* A lost link is worth waiting out, because the session remembers the result. */
static bool keep_waiting(const one_shot *self)
{
    const cli_connection *at = &self->visit;
    client_state state = client_state_of(at->link);
    if (self->ended && (self->result != OUTCOME_UNKNOWN || state == CLIENT_REFUSED))
        return false;
    if (self->ended && !client_awaits(at->link))
        return false;
    double limit_ms = at->timeout_given ? at->settings.timeout_seconds * 1000 : LONGEST_ANSWER_MS;
    bool overdue = (double)(pt_now_ms() - at->began_ms) >= limit_ms;
    return !os_stop_requested() && !overdue && !cli_connection_timed_out(at);
}

static exit_status conclude(const one_shot *self)
{
    static const exit_status statuses[] = {[OUTCOME_REFUSED] = STATUS_FAILED,
                                           [OUTCOME_FAILED] = STATUS_FAILED,
                                           [OUTCOME_MISUSED] = STATUS_USAGE,
                                           [OUTCOME_DENIED] = STATUS_DENIED,
                                           [OUTCOME_UNKNOWN] = STATUS_UNREACHABLE};
    const char *text = self->answer.text;
    if (!self->ended) {
        notify("result unknown: the command was sent, but no answer came in time%s%s",
               *text ? "; last heard: " : "", text);
        return STATUS_UNREACHABLE;
    }
    if (statuses[self->result] != STATUS_DONE)
        notify("%s%s: %s", self->result == OUTCOME_UNKNOWN ? "result " : "",
               outcome_name(self->result), text);
    return statuses[self->result];
}

exit_status one_shot_run(one_shot *self)
{
    pt_error error;
    if (self->visit.settings.readonly) {
        notify("this console is read-only, so nothing was sent");
        return STATUS_DENIED;
    }
    client_config config = {
        .refresh_ms = ADMIN_SLOWEST_REFRESH_MS, .report = on_report, .user = self};
    exit_status status = cli_connection_connect(&self->visit, &config);
    if (status != STATUS_DONE)
        return status;
    if (!client_run(self->visit.link, &self->wanted, &error))
        return complain(client_state_of(self->visit.link) == CLIENT_LIVE ? STATUS_USAGE
                                                                         : STATUS_UNREACHABLE,
                        &error);
    while (keep_waiting(self))
        cli_connection_step(&self->visit);
    return conclude(self);
}

void one_shot_end(one_shot *self)
{
    admin_command_free(&self->wanted);
    cli_connection_end(&self->visit);
}
