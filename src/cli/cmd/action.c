/* The subcommands that send an action to a session, such as `peertop kick`. */
#include "app/xalloc.h"
#include "base/suggest.h"
#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/output/output.h"
#include "console/text/format.h"

static const option force_flags[] = {
    {OPTION("force", OPTION_SWITCH, admin_command, force),
     .help = "go ahead even if PEER is the host"},
    {0},
};

static exit_status show_setting(cli_connection *connection, const char *name)
{
    exit_status status =
        cli_connection_connect(connection, (client_config){.tables = TABLE_BIT(TABLE_SETTINGS)});
    if (status != STATUS_DONE)
        return status;
    const session_mirror *session = client_mirror(connection->client);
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

static bool build(const profile *settings, const invocation *call, admin_command *out,
                  pt_error *error)
{
    words typed = {0};
    admin_command flagged = {0};
    xcheck_ok(words_add(&typed, call->command->name));
    for (size_t i = 0; i < call->args.count; i++)
        xcheck_ok(words_add(&typed, call->args.items[i]));
    const option *own = action_find(call->command->name)->flags;
    for (const flag *given = call->flags; own && given < call->flags + call->flag_count; given++)
        if (options_find(own, given->row->name) == given->row)
            *PUSH(typed.items, typed.count) = xformat("--%s=%s", given->row->name, given->text);
    bool ok = invocation_apply(call, force_flags, &flagged, error);
    if (ok)
        ok = admin_command_build(settings, &typed, 0, out, error);
    out->force |= flagged.force;
    words_free(&typed);
    return ok;
}

static exit_status run_action(cli_connection *console, const invocation *call)
{
    admin_command command = {0};
    pt_error error;
    exit_status status;
    if (!build(&console->settings, call, &command, &error))
        status = report_error(STATUS_USAGE, &error);
    else if (admin_command_shown_setting(&command))
        status = show_setting(console, admin_command_shown_setting(&command));
    else
        status = one_shot_run(console, &command, true);
    admin_command_free(&command);
    return status;
}

subcommand action_command(const action *row)
{
    const option *own = row->takes_force ? force_flags : row->flags;
    command_usage usage = action_usage(row);
    return (subcommand){.name = row->name,
                        .usage = row->usage,
                        .help = row->help,
                        .more = usage.takes_peer ? PEER_HELP : NULL,
                        .least = usage.least,
                        .most = usage.most,
                        .options = {own ? own : console_flags, own ? console_flags : NULL},
                        .run_console = run_action};
}
