/* The subcommands that send an action to a session, such as `peertop kick`. */
#include "app/xalloc.h"
#include "base/suggest.h"
#include "cli/cmd/commands.h"
#include "cli/common/one_shot.h"
#include "cli/output/output.h"
#include "console/text/format.h"
#include "wire/usage.h"

static const option force_flags[] = {
    {OPTION("force", OPTION_SWITCH, admin_command, force),
     .help = "go ahead even if PEER is the host"},
    {0},
};

static exit_status show_setting(const session_mirror *session, const char *name)
{
    const setting_def *setting = mirror_find_setting(session, name);
    if (!setting) {
        suggestion hint = {.typed = name};
        for (size_t i = 0; i < session->setting_count; i++)
            suggest(&hint, session->settings[i].field.name);
        return fail_with(STATUS_FAILED, "this session has no setting \"%s\"%s", name, hint.text);
    }
    buffer text = {0};
    format_setting(&text, setting);
    print_line("%s", buffer_text(&text));
    buffer_free(&text);
    return STATUS_DONE;
}

static exit_status execute(one_shot *self)
{
    const char *shown = admin_command_shown_setting(&self->command);
    client_config settings_only = {.tables = TABLE_BIT(TABLE_SETTINGS),
                                   .refresh_ms = ADMIN_SLOWEST_REFRESH_MS};
    exit_status status =
        shown ? cli_connection_connect(&self->connection, &settings_only) : one_shot_run(self);
    if (status != STATUS_DONE)
        return status;
    if (shown)
        return show_setting(client_mirror(self->connection.client), shown);
    const char *text = *self->answer.text ? self->answer.text : "done";
    print_line("%s%s", self->result == OUTCOME_SENT ? "sent, not confirmed: " : "", text);
    return STATUS_DONE;
}

static bool build(one_shot *self, const invocation *call, pt_error *error)
{
    words typed = {0};
    admin_command flagged = {0};
    for (size_t i = 0; i <= call->args.count; i++)
        *PUSH(typed.items, typed.count) =
            xstrdup(i ? call->args.items[i - 1] : call->command->name);
    const option *own = action_find(call->command->name)->flags;
    for (const flag *given = call->flags; own && given < call->flags + call->flag_count; given++)
        if (options_find(own, given->row->name) == given->row)
            *PUSH(typed.items, typed.count) = xformat("--%s=%s", given->row->name, given->text);
    bool ok = invocation_apply(call, force_flags, &flagged, error);
    if (ok)
        ok = admin_command_build(&self->connection.settings, &typed, 0, &self->command, error);
    self->command.force |= flagged.force;
    words_free(&typed);
    return ok;
}

static exit_status run_action(const invocation *call)
{
    one_shot self = {0};
    pt_error error;
    exit_status status = cli_connection_prepare(&self.connection, call);
    if (status == STATUS_DONE)
        status = build(&self, call, &error) ? execute(&self) : report_error(STATUS_USAGE, &error);
    one_shot_end(&self);
    return status;
}

subcommand action_command(const action *row)
{
    const option *own = row->takes_force ? force_flags : row->flags;
    return (subcommand){.name = row->name,
                        .usage = row->usage,
                        .help = row->help,
                        .more = usage_of(row->usage).takes_peer ? PEER_HELP : NULL,
                        .least = row->least,
                        .most = row->most,
                        .options = {own ? own : console_flags, own ? console_flags : NULL},
                        .run = run_action};
}
