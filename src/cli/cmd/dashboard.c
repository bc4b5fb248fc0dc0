/* The two commands that open the dashboard: on a session of the user's choice, and on the demo. */
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/demo/demo_session.h"
#include "cli/output/output.h"
#include "cli/output/print_table.h"
#include "os/signal.h"
#include "os/stdio.h"
#include "tui/tui.h"

enum { DEMO_SETTLE_MS = 8000 };

static bool has_terminal(void)
{
    return os_is_terminal(stdin) && os_is_terminal(stdout);
}

static void choose(cli_connection *self, const char *session)
{
    free(self->wanted);
    self->wanted = xcheck(strdup(session));
}

static exit_status show(cli_connection *self)
{
    pt_error error;
    exit_status status = target_find(&self->settings, self->wanted, &self->where, &error);
    if (status == STATUS_DONE && !has_terminal()) {
        notify("the dashboard needs a terminal; \"peertop peers\" prints the roster");
        return STATUS_USAGE;
    }
    if (status == STATUS_DONE)
        status = tui_run(&self->settings, &self->where, &error);
    return status == STATUS_DONE ? status : complain(status, &error);
}

/* A word that is no session was more likely meant as a command. */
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

static exit_status run_dashboard(const invocation *call)
{
    cli_connection self;
    exit_status status = cli_connection_prepare(&self, call);
    if (status == STATUS_DONE && call->args.count) {
        choose(&self, call->args.items[0]);
        if (is_mistyped_command(&self)) {
            status = STATUS_USAGE;
        } else if (call->args.count > 1) {
            notify("\"%s\" is not a command; see peertop --help", self.wanted);
            status = STATUS_USAGE;
        }
    }
    if (status == STATUS_DONE)
        status = show(&self);
    cli_connection_end(&self);
    return status;
}

static bool all_measured(const session_mirror *session, size_t players)
{
    size_t measured = 0;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        measured += peer->link.loss_pct >= 0 && peer->link.out_bytes_per_s >= 0;
    return measured >= players;
}

static exit_status print_roster(cli_connection *self, size_t players)
{
    client_config config = {.tables = ALL_TABLES, .refresh_ms = 100};
    exit_status status = cli_connection_connect(self, &config);
    if (status != STATUS_DONE)
        return status;
    while (!all_measured(client_model(self->link), players) && !os_stop_requested() &&
           pt_now_ms() - self->began_ms < DEMO_SETTLE_MS)
        cli_connection_step(self);
    print_table(&self->settings, client_model(self->link), ROWS_PEERS, NULL, FORM_TEXT);
    return STATUS_DONE;
}

static exit_status run_demo(const invocation *call)
{
    cli_connection self;
    pt_error error;
    exit_status status = cli_connection_prepare(&self, call);
    demo_session *demo = status == STATUS_DONE ? demo_session_start(&error) : NULL;
    if (demo) {
        /* A session of the profile's may have the demo's name, and must not be taken for it. */
        size_t listed = self.settings.session_count;
        self.settings.session_count = 0;
        free(self.settings.discover); /* the demo stays on loopback */
        self.settings.discover = NULL;
        choose(&self, demo_session_name(demo));
        status = has_terminal() ? show(&self) : print_roster(&self, demo_session_players(demo));
        self.settings.session_count = listed;
        demo_session_stop(demo);
    } else if (status == STATUS_DONE) {
        status = complain(STATUS_FAILED, &error);
    }
    cli_connection_end(&self);
    return status;
}

const subcommand dashboard_command = {.name = "",
                                      .usage = "[NAME|HOST:PORT]",
                                      .help = "Open the dashboard",
                                      .most = ANY_COUNT,
                                      .options = {console_flags},
                                      .run = run_dashboard};

const subcommand demo_command = {.name = "demo",
                                 .usage = "",
                                 .help = "Run a relay, bots and the dashboard, on loopback",
                                 .more = "With no terminal, it prints the roster and exits.",
                                 .options = {console_flags},
                                 .run = run_demo};
