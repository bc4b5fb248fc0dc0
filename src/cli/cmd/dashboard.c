/* `peertop` with no subcommand: opens the dashboard on a session. */
#include <string.h>

#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/output/output.h"

/* True, after saying so, if the word names no session but is close to a command's name. */
static bool is_mistyped_command(const cli_connection *self)
{
    target unused;
    suggestion hint = {.typed = self->wanted};
    if (strchr(self->wanted, ':') ||
        target_find(&self->settings, self->wanted, &unused, NULL) == STATUS_DONE)
        return false;
    suggest_commands(&hint);
    if (hint.text[0])
        notify("no command or session is named \"%s\"%s", self->wanted, hint.text);
    return hint.text[0];
}

static exit_status open_named(cli_connection *self, const words *args)
{
    if (args->count > 0)
        cli_connection_choose(self, args->items[0]);
    if (args->count > 0 && is_mistyped_command(self))
        return STATUS_USAGE;
    if (args->count > 1)
        return fail_with(STATUS_USAGE, "\"%s\" is not a command; see peertop --help", self->wanted);
    return cli_connection_show_dashboard(self);
}

static exit_status run_dashboard(const invocation *call)
{
    cli_connection self;
    exit_status status = cli_connection_prepare(&self, call);
    if (status == STATUS_DONE)
        status = open_named(&self, &call->args);
    cli_connection_end(&self);
    return status;
}

const subcommand dashboard_command = {.name = "",
                                      .usage = "[NAME|HOST:PORT]",
                                      .help = "Open the dashboard",
                                      .most = ANY_COUNT,
                                      .options = {console_flags},
                                      .run = run_dashboard};
