/* The rows of the console's command table, as one-shot commands. */
#include <stdlib.h>
#include <string.h>

#include "base/must.h"
#include "base/stop.h"
#include "base/suggest.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/visit.h"
#include "console/format.h"

typedef struct errand {
    bool force;
    visit visit;
    request wanted;
    bool ended;
    outcome result;
    pt_error answer;
} errand;

static const option force_flags[] = {
    {"force", OPTION_SWITCH, offsetof(errand, force), .help = "go ahead even if PEER is the host"},
    {0},
};

static void on_report(void *user, const client_report *report)
{
    errand *self = user;
    self->ended = report->ended;
    self->result = report->result;
    error_set(&self->answer, "%s", report->text);
}

static exit_status show_setting(const model *session, const char *name)
{
    const model_setting *setting = model_find_setting(session, name);
    if (!setting) {
        suggestion hint = {.typed = name};
        for (size_t i = 0; i < session->setting_count; i++)
            suggest(&hint, session->settings[i].field.name);
        notify("this session has no setting \"%s\"%s", name, hint.text);
        return STATUS_FAILED;
    }
    buffer text = {0};
    format_setting(&text, setting);
    print_line(buffer_text(&text));
    buffer_free(&text);
    return STATUS_DONE;
}

/* A lost link is worth waiting out, because the session remembers the result. */
static bool keep_waiting(const errand *self)
{
    const visit *at = &self->visit;
    client_state state = client_state_of(at->link);
    if (self->ended && (self->result != OUTCOME_UNKNOWN || state == CLIENT_REFUSED))
        return false;
    if (self->ended && !client_awaits(at->link))
        return false;
    bool overdue = at->timeout_given &&
                   (double)(pt_now_ms() - at->began_ms) >= at->settings.timeout_seconds * 1000;
    return !stop_requested() && !overdue && !visit_timed_out(at);
}

static exit_status announce(const errand *self)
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
    if (self->result == OUTCOME_DONE) {
        print_line(*text ? text : "done");
    } else if (self->result == OUTCOME_SENT) {
        char *line = must(text_format("sent, not confirmed: %s", text));
        print_line(line);
        free(line);
    } else {
        notify("%s%s: %s", self->result == OUTCOME_UNKNOWN ? "result " : "",
               outcome_name(self->result), text);
    }
    return statuses[self->result];
}

static exit_status carry_out(errand *self)
{
    pt_error error;
    const char *shown = request_shown_setting(&self->wanted);
    if (!shown && self->visit.settings.readonly) {
        notify("this console is read-only, so nothing was sent");
        return STATUS_DENIED;
    }
    client_config config = {.tables = shown ? TABLE_BIT(TABLE_SETTINGS) : 0,
                            .refresh_ms = ADMIN_SLOWEST_REFRESH_MS,
                            .report = on_report,
                            .user = self};
    exit_status status = visit_connect(&self->visit, &config);
    if (status != STATUS_DONE)
        return status;
    if (shown)
        return show_setting(client_model(self->visit.link), shown);
    if (!client_run(self->visit.link, &self->wanted, &error))
        return complain(client_state_of(self->visit.link) == CLIENT_LIVE ? STATUS_USAGE
                                                                         : STATUS_UNREACHABLE,
                        &error);
    while (keep_waiting(self))
        visit_step(&self->visit);
    return announce(self);
}

static bool build(errand *self, const invocation *call, pt_error *error)
{
    words typed = {0};
    for (size_t i = 0; i <= call->args.count; i++)
        if (!words_add(&typed, i ? call->args.items[i - 1] : call->command->name))
            out_of_memory();
    const option *own = action_find(call->command->name)->flags;
    for (const flag *given = call->flags; own && given < call->flags + call->flag_count; given++) {
        if (options_find(own, given->row->name) != given->row)
            continue;
        *PUSH(typed.items, typed.count) =
            must(text_format("--%s=%s", given->row->name, given->text));
    }
    bool ok = invocation_apply(call, force_flags, self, error) &&
              request_build(&self->visit.settings, &typed, 0, &self->wanted, error);
    self->wanted.force = self->force;
    words_free(&typed);
    return ok;
}

static exit_status run_action(const invocation *call)
{
    errand self = {0};
    pt_error error;
    exit_status status = visit_prepare(&self.visit, call);
    if (status == STATUS_DONE)
        status = build(&self, call, &error) ? carry_out(&self) : complain(STATUS_USAGE, &error);
    request_free(&self.wanted);
    visit_end(&self.visit);
    return status;
}

subcommand action_command(const action *row)
{
    const option *own = row->takes_force ? force_flags : row->flags;
    return (subcommand){
        .name = row->name,
        .usage = row->usage,
        .help = row->help,
        .more = strstr(row->usage, "PEER")
                    ? "PEER is id:7, name:Mika, or a bare id or whole name that fits only one peer."
                    : NULL,
        .least = row->least,
        .most = row->most,
        .options = {own ? own : console_flags, own ? console_flags : NULL},
        .run = run_action};
}
