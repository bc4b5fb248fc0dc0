/* `peertop metrics`: the sessions' figures for Prometheus, printed once or served. */
#include <stdio.h>
#include <stdlib.h>

#include "app/xalloc.h"
#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/output/http_server.h"
#include "cli/output/output.h"
#include "cli/output/prometheus.h"
#include "os/signal.h"
#include "os/socket.h"

enum { REPORT_EVERY_MS = 1000 };

typedef struct exporter {
    char *listen;
    bool no_peers;
    fleet *sessions;
    bool *said_down; /* for each row */
    size_t known_rows;
} exporter;

static const option metrics_flags[] = {
    {"listen", OPTION_ADDRESS, offsetof(exporter, listen), .meta = "HOST:PORT",
     .help = "serve them at /metrics until stopped"},
    {"no-peers", OPTION_SWITCH, offsetof(exporter, no_peers),
     .help = "leave out the series of each peer"},
    {0},
};

static void write_page(void *user, buffer *out)
{
    exporter *self = user;
    metrics_write(out, self->sessions, !self->no_peers);
}

/* `other` is one more socket to wake for, or -1. */
static void step(fleet *sessions, pt_socket other, uint64_t longest_ms)
{
    fleet_wait(sessions, &other, 1, longest_ms);
    fleet_update(sessions, pt_now_ms());
}

/* Says why a session is down, once for each time that it goes down. */
static void report_changes(exporter *self, bool out_of_time)
{
    fleet_summarise(self->sessions);
    const id_map *rows = fleet_rows(self->sessions);
    while (self->known_rows < id_map_count(rows))
        *PUSH(self->said_down, self->known_rows) = false;
    for (const fleet_row *row = id_map_first(rows); row; row = id_map_next(row)) {
        bool *said = &self->said_down[row->entry.id - 1];
        bool live = fleet_model(self->sessions, row->entry.id) != NULL;
        bool failed = row->link == CLIENT_STALE || row->link == CLIENT_REFUSED;
        if (live && *said) {
            notify("%s is up", row->where.name);
            *said = false;
        } else if (!live && !*said && (failed || out_of_time)) {
            notify("%s is down: %s", row->where.name,
                   row->where.settings->hide_addresses ? row->discreet_trouble.text
                                                       : row->trouble.text);
            *said = true;
        }
    }
}

static bool all_have_answered(fleet *sessions)
{
    fleet_summarise(sessions);
    for (const fleet_row *row = id_map_first(fleet_rows(sessions)); row; row = id_map_next(row))
        if (row->link != CLIENT_REFUSED && !fleet_model(sessions, row->entry.id))
            return false;
    return true;
}

static exit_status print_once(exporter *self, double timeout_seconds)
{
    if (id_map_count(fleet_rows(self->sessions)) == 0) {
        notify("your profile has no sessions, and none of yours is running on this machine. Start "
               "one with \"peertop relay\", or choose one with -s NAME|HOST:PORT");
        return STATUS_UNREACHABLE;
    }
    uint64_t end_ms = pt_now_ms() + (uint64_t)(timeout_seconds * 1000);
    for (uint64_t now_ms; (now_ms = pt_now_ms()) < end_ms && !all_have_answered(self->sessions);)
        step(self->sessions, -1, end_ms - now_ms);
    report_changes(self, true);
    buffer page = {0};
    write_page(self, &page);
    char *text = xcheck(buffer_take(&page));
    fputs(text, stdout);
    free(text);
    return STATUS_DONE;
}

static exit_status serve(exporter *self)
{
    pt_error error;
    os_catch_server_signals();
    if (!queue_output(&error))
        return complain(STATUS_FAILED, &error);
    http_server *server = http_server_open(
        self->listen, (served_page){"/metrics", METRICS_CONTENT_TYPE, write_page, self}, &error);
    if (!server)
        return complain(STATUS_FAILED, &error);
    notify("metrics on http://%s/metrics", http_server_address(server));
    for (uint64_t rest_ms = 0, reported_ms = 0; !os_stop_requested();) {
        step(self->sessions, http_server_socket(server), rest_ms);
        uint64_t now_ms = pt_now_ms();
        rest_ms = http_server_update(server, now_ms);
        if (now_ms - reported_ms >= REPORT_EVERY_MS) {
            reported_ms = now_ms;
            report_changes(self, false);
        }
    }
    http_server_close(server);
    return STATUS_DONE;
}

static exit_status open_fleet(exporter *self, cli_connection *console)
{
    pt_error error;
    const profile *settings = &console->settings;
    exit_status status = STATUS_DONE;
    if (console->wanted)
        status = target_find(settings, console->wanted, &console->where, &error);
    if (status != STATUS_DONE)
        return complain(status, &error);
    socket_raise_limit();
    fleet_config config = {.with_own = !console->wanted && settings->session_count == 0,
                           .without_profile = console->wanted != NULL};
    self->sessions = fleet_open(settings, config, &error);
    if (!self->sessions)
        return complain(STATUS_USAGE, &error);
    if (console->wanted)
        fleet_add(self->sessions, &console->where);
    return STATUS_DONE;
}

static exit_status run_metrics(const invocation *call)
{
    exporter self = {0};
    cli_connection console;
    pt_error error;
    exit_status status = cli_connection_prepare(&console, call);
    if (status == STATUS_DONE && !(options_init(metrics_flags, &self, &error) &&
                                   invocation_apply(call, metrics_flags, &self, &error)))
        status = complain(STATUS_USAGE, &error);
    if (status == STATUS_DONE)
        status = open_fleet(&self, &console);
    if (status == STATUS_DONE)
        status = self.listen ? serve(&self) : print_once(&self, console.settings.timeout_seconds);
    fleet_close(self.sessions);
    free(self.said_down);
    options_free(metrics_flags, &self);
    cli_connection_end(&console);
    return status;
}

const subcommand metrics_command = {
    .name = "metrics",
    .usage = "",
    .help = "Print or serve every session's figures for Prometheus",
    .more = "It covers the profile's sessions, or with none there, those that you run on this "
            "machine; -s picks one. A session that is down has peertop_up 0 and nothing else. "
            "--listen asks for no password, and the series of each peer hold its name.",
    .options = {metrics_flags, console_flags},
    .run = run_metrics,
};
