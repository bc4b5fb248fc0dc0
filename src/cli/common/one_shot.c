#include "cli/common/one_shot.h"

#include "cli/output/output.h"
#include "os/signal.h"

enum { LONGEST_ANSWER_MS = 70000 }; /* a session finishes every command within a minute */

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

/* Waits through a lost connection, because the session keeps the result for a reconnect. */
static bool keep_waiting(const one_shot *self)
{
    const cli_connection *at = &self->connection;
    client_state state = client_state_of(at->client);
    if (self->ended && (self->result != OUTCOME_UNKNOWN || state == CLIENT_REFUSED))
        return false;
    if (self->ended && !client_has_pending(at->client))
        return false;
    double limit_ms = at->timeout_given ? at->settings.timeout_seconds * 1000 : LONGEST_ANSWER_MS;
    bool overdue = (double)(pt_now_ms() - at->began_ms) >= limit_ms;
    return !os_stop_requested() && !overdue && !cli_connection_timed_out(at);
}

static exit_status report_result(const one_shot *self)
{
    static const exit_status statuses[] = {[OUTCOME_REFUSED] = STATUS_FAILED,
                                           [OUTCOME_FAILED] = STATUS_FAILED,
                                           [OUTCOME_MISUSED] = STATUS_USAGE,
                                           [OUTCOME_DENIED] = STATUS_DENIED,
                                           [OUTCOME_UNKNOWN] = STATUS_UNREACHABLE};
    const char *text = self->answer.text;
    if (!self->ended)
        return fail_with(STATUS_UNREACHABLE,
                         "result unknown: the command was sent, but no answer came in time%s%s",
                         *text ? "; last heard: " : "", text);
    if (statuses[self->result] != STATUS_DONE)
        notify("%s%s: %s", self->result == OUTCOME_UNKNOWN ? "result " : "",
               outcome_name(self->result), text);
    return statuses[self->result];
}

exit_status one_shot_run(one_shot *self)
{
    pt_error error;
    if (self->connection.settings.readonly)
        return fail_with(STATUS_DENIED, "this console is read-only, so nothing was sent");
    client_config config = {
        .refresh_ms = ADMIN_SLOWEST_REFRESH_MS, .report = on_report, .user = self};
    exit_status status = cli_connection_connect(&self->connection, &config);
    if (status != STATUS_DONE)
        return status;
    if (!client_run(self->connection.client, &self->command, &error))
        return report_error(client_state_of(self->connection.client) == CLIENT_LIVE
                                ? STATUS_USAGE
                                : STATUS_UNREACHABLE,
                            &error);
    while (keep_waiting(self))
        cli_connection_step(&self->connection);
    return report_result(self);
}

void one_shot_end(one_shot *self)
{
    admin_command_free(&self->command);
    cli_connection_end(&self->connection);
}
