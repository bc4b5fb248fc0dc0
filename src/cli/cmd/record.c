/* The commands that make a recording and play one. */
#include <string.h>

#include "app/xalloc.h"
#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/output/output.h"
#include "console/alerts/alerts.h"
#include "console/text/time_spec.h"
#include "history/history_capture.h"
#include "history/recorder.h"
#include "os/signal.h"
#include "tui/tui.h"

enum { FLUSH_MS = 1000, FLUSH_BLOCKS = 64 };

typedef struct choices {
    double seconds;
    bool force;
    char *at;
} choices;

static const option record_flags[] = {
    {"seconds", OPTION_REAL, offsetof(choices, seconds), .meta = "N",
     .help = "stop after this long", .least = 0.1, .most = 1e9},
    {"force", OPTION_SWITCH, offsetof(choices, force), .help = "replace FILE if it exists"},
    {0},
};

static const option replay_flags[] = {
    {"at", OPTION_TEXT, offsetof(choices, at), "start", "TIME", .help = "where to begin"},
    {0},
};

static bool write_down(recorder *file, history_capture *taken, pt_error *error)
{
    if (taken->out_of_memory)
        out_of_memory();
    bool ok = recorder_append(file, &taken->past, error);
    history_drop(&taken->past, taken->past.count);
    return ok;
}

static exit_status record_until(cli_connection *self, recorder *file, double seconds,
                                pt_error *error)
{
    history_capture taken;
    alerts *watching = alerts_create(&self->where);
    uint64_t began_ms = pt_now_ms(), flush_ms = began_ms;
    exit_status status = STATUS_DONE;
    bool ok = true;
    history_capture_start(&taken, client_mirror(self->link), 0, 0);
    while (ok && status == STATUS_DONE && !os_stop_requested() &&
           (seconds < 0 || (double)(pt_now_ms() - began_ms) < seconds * 1000)) {
        if (pt_now_ms() >= flush_ms || taken.past.count >= FLUSH_BLOCKS) {
            flush_ms = pt_now_ms() + FLUSH_MS - CLI_CONNECTION_STEP_MS;
            ok = write_down(file, &taken, error);
        }
        status = cli_connection_follow(self);
        history_capture_update(&taken, !self->lost);
        alerts_update(watching, taken.mirror, !self->lost, pt_now_ms());
    }
    ok = ok && write_down(file, &taken, error);
    history_capture_stop(&taken);
    alerts_destroy(watching);
    return recorder_close(file, ok ? error : NULL) ? status : complain(STATUS_FAILED, error);
}

static exit_status record(cli_connection *self, const char *path, const choices *chosen)
{
    client_config config = {.tables = ALL_TABLES & ~TABLE_BIT(TABLE_PACKETS),
                            .refresh_ms = (uint32_t)self->settings.refresh_ms,
                            .readonly = true};
    recorder file;
    pt_error error;
    if (!recorder_check_path(path, chosen->force, &error))
        return complain(STATUS_USAGE, &error);
    exit_status status = cli_connection_connect(self, &config);
    if (status != STATUS_DONE)
        return status;
    if (!queue_output(&error))
        return complain(STATUS_FAILED, &error);
    os_catch_server_signals();
    if (!recorder_open(&file, path, chosen->force, self->settings.hide_addresses, &error))
        return complain(STATUS_USAGE, &error);
    notify("recording %s to %s", client_model(self->link)->session, path);
    return record_until(self, &file, chosen->seconds, &error);
}

static exit_status replay(cli_connection *self, const char *path, const choices *chosen)
{
    recording opened;
    pt_error error;
    int64_t time_ms;
    if (!recording_open(path, &opened, &error))
        return complain(STATUS_USAGE, &error);
    self->settings.readonly = true;
    exit_status status = moment_in_recording(chosen->at, &opened.past, &time_ms, &error)
                             ? tui_replay(&self->settings, &opened, path, time_ms, &error)
                             : STATUS_USAGE;
    recording_close(&opened);
    return status == STATUS_DONE ? status : complain(status, &error);
}

static exit_status run_either(const invocation *call)
{
    const option *flags = call->command->options[0];
    cli_connection self;
    choices chosen = {0};
    pt_error error;
    exit_status status = cli_connection_prepare(&self, call);
    if (status == STATUS_DONE &&
        !(options_init(flags, &chosen, &error) && invocation_apply(call, flags, &chosen, &error)))
        status = complain(STATUS_USAGE, &error);
    if (status == STATUS_DONE)
        status = (flags == record_flags ? record : replay)(&self, call->args.items[0], &chosen);
    options_free(flags, &chosen);
    cli_connection_end(&self);
    return status;
}

const subcommand record_command = {
    .name = "record",
    .usage = "FILE",
    .help = "Record a session to a file, until stopped",
    .more = "It reconnects by itself and marks the gaps, and works the profile's alerts.",
    .least = 1,
    .most = 1,
    .options = {record_flags, console_flags},
    .run = run_either};

const subcommand replay_command = {.name = "replay",
                                   .usage = "FILE",
                                   .help = "Open the dashboard on a recording",
                                   .more = "TIME is like " MOMENT_FORMS ".",
                                   .least = 1,
                                   .most = 1,
                                   .options = {replay_flags, console_flags},
                                   .run = run_either};
