/* `peertop demo`: runs the demo session, and shows it. */
#include <stdlib.h>

#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/demo/demo_session.h"
#include "cli/output/output.h"
#include "cli/output/print_table.h"
#include "os/signal.h"

enum { DEMO_SETTLE_MS = 8000 };

static bool all_measured(const session_mirror *session, size_t players)
{
    size_t measured = 0;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        measured += peer->link.loss_pct >= 0 && peer->link.out_bytes_per_s >= 0;
    return measured >= players;
}

static exit_status print_peers(cli_connection *self, size_t players)
{
    client_config config = {.tables = ALL_TABLES, .refresh_ms = 100};
    exit_status status = cli_connection_connect(self, &config);
    if (status != STATUS_DONE)
        return status;
    while (!all_measured(client_mirror(self->client), players) && !os_stop_requested() &&
           pt_now_ms() - self->began_ms < DEMO_SETTLE_MS)
        cli_connection_step(self);
    print_table(&self->settings, client_mirror(self->client), ROWS_PEERS, NULL, FORM_TEXT);
    return STATUS_DONE;
}

static exit_status run_demo(const invocation *call)
{
    cli_connection self;
    pt_error error;
    exit_status status = cli_connection_prepare(&self, call);
    demo_session *demo = status == STATUS_DONE ? demo_session_start(&error) : NULL;
    if (demo) {
        /* Hide the profile's sessions, because one of them may have the demo's name. */
        size_t listed = self.settings.session_count;
        self.settings.session_count = 0;
        free(self.settings.discover); /* the demo stays on loopback */
        self.settings.discover = NULL;
        cli_connection_choose(&self, demo_session_name(demo));
        status = has_terminal() ? cli_connection_show_dashboard(&self)
                                : print_peers(&self, demo_session_players(demo));
        self.settings.session_count = listed;
        demo_session_stop(demo);
    } else if (status == STATUS_DONE) {
        status = report_error(STATUS_FAILED, &error);
    }
    cli_connection_end(&self);
    return status;
}

const subcommand demo_command = {.name = "demo",
                                 .usage = "",
                                 .help = "Run a relay, bots and the dashboard, on loopback",
                                 .more = "With no terminal, it prints the roster and exits.",
                                 .options = {console_flags},
                                 .run = run_demo};
