#include "cli/common/connect.h"

#include <stdlib.h>

#include "app/wait.h"
#include "cli/output/output.h"
#include "os/signal.h"
#include "tui/tui.h"

typedef struct console_choices {
    char *session, *profile;
    double timeout;
    bool readonly, hide_addresses;
} console_choices;

const option console_flags[] = {
    {"session", OPTION_TEXT, offsetof(console_choices, session), .meta = "NAME|HOST:PORT",
     .help = "the session, by name or admin address", .environment = "PEERTOP_SESSION",
     .letter = 's'},
    {"profile", OPTION_PATH, offsetof(console_choices, profile), .meta = "FILE",
     .help = "in place of ~/.config/peertop/profile.ini", .environment = "PEERTOP_PROFILE",
     .letter = 'c'},
    {"timeout", OPTION_REAL, offsetof(console_choices, timeout), .meta = "SECONDS",
     .help = "how long to wait for the session (default 5)", .least = 0.1, .most = 3600,
     .environment = "PEERTOP_TIMEOUT"},
    {"readonly", OPTION_SWITCH, offsetof(console_choices, readonly), .help = "send no commands"},
    {"hide-addresses", OPTION_SWITCH, offsetof(console_choices, hide_addresses),
     .help = "show and save no player's address"},
    {0},
};

/* Keys of the profile that have a variable, but no flag. */
static const option inherited_keys[] = {
    {"discover", OPTION_TEXT, offsetof(profile, discover), .check = profile_check_discover,
     .environment = PROFILE_DISCOVER_VARIABLE},
    {0},
};

exit_status cli_connection_prepare(cli_connection *self, const invocation *call)
{
    console_choices chosen;
    pt_error error;
    *self = (cli_connection){.began_ms = pt_now_ms()};
    bool ok = options_init(console_flags, &chosen, &error) &&
              invocation_apply(call, console_flags, &chosen, &error) &&
              profile_load(chosen.profile, &self->settings, &error) &&
              invocation_apply(call, inherited_keys, &self->settings, &error) &&
              tui_check_profile(&self->settings, NULL, &error);
    self->timeout_given = chosen.timeout > 0;
    if (self->timeout_given)
        self->settings.timeout_seconds = chosen.timeout;
    self->settings.readonly |= chosen.readonly;
    self->settings.hide_addresses |= chosen.hide_addresses;
    self->wanted = chosen.session;
    chosen.session = NULL;
    options_free(console_flags, &chosen);
    return ok ? STATUS_DONE : complain(STATUS_USAGE, &error);
}

void cli_connection_step(cli_connection *self)
{
    pt_socket socket = client_socket(self->link);
    wait_for_sockets(&socket, 1, MIN(client_patience_ms(self->link), CLI_CONNECTION_STEP_MS));
    client_update(self->link, pt_now_ms());
}

exit_status cli_connection_follow(cli_connection *self)
{
    cli_connection_step(self);
    client_state state = client_state_of(self->link);
    if (state == CLIENT_REFUSED)
        return cli_connection_trouble(self);
    if (!self->lost && state != CLIENT_LIVE)
        notify("%s; waiting for it", client_trouble(self->link));
    if (self->lost && state == CLIENT_LIVE)
        notify("connected again");
    self->lost = state != CLIENT_LIVE;
    return STATUS_DONE;
}

bool cli_connection_timed_out(const cli_connection *self)
{
    bool ever_heard = client_model(self->link)->incarnation != 0;
    uint64_t silent_ms = ever_heard ? client_age_ms(self->link) : pt_now_ms() - self->began_ms;
    /* A healthy session may say nothing between two heartbeats. */
    return client_state_of(self->link) != CLIENT_LIVE &&
           (double)silent_ms >= self->settings.timeout_seconds * 1000;
}

exit_status cli_connection_trouble(const cli_connection *self)
{
    notify("%s", client_trouble(self->link));
    return client_state_of(self->link) == CLIENT_REFUSED ? STATUS_DENIED : STATUS_UNREACHABLE;
}

static bool has_arrived(const cli_connection *self, unsigned tables)
{
    return client_state_of(self->link) == CLIENT_LIVE &&
           (client_model(self->link)->synced & tables) == tables;
}

typedef struct progress {
    size_t most;
    uint64_t grew_ms;
} progress;

/* A session that talks but never adds to the mirror is not silent, and yet will never finish. */
static bool has_stalled(const cli_connection *self, progress *seen)
{
    enum { LEAST_PATIENCE_MS = 5000 };
    const session_mirror *session = client_model(self->link);
    uint64_t now_ms = pt_now_ms();
    size_t held = session->cost + session->command_count + session->setting_count +
                  MIN(session->events.last + session->packets.last, 2 * MIRROR_FEED_SIZE);
    if (held > seen->most || !session->incarnation)
        *seen = (progress){held, now_ms};
    double patience_ms = MAX(self->settings.timeout_seconds * 1000, LEAST_PATIENCE_MS);
    return client_state_of(self->link) == CLIENT_LIVE &&
           (double)(now_ms - seen->grew_ms) >= patience_ms;
}

exit_status cli_connection_connect(cli_connection *self, const client_config *config)
{
    pt_error error;
    exit_status status = target_find(&self->settings, self->wanted, &self->where, &error);
    return status == STATUS_DONE ? cli_connection_dial(self, config) : complain(status, &error);
}

exit_status cli_connection_dial(cli_connection *self, const client_config *config)
{
    pt_error error;
    if (!target_refresh(&self->where, &error))
        return complain(STATUS_UNREACHABLE, &error);
    self->began_ms = pt_now_ms();
    self->link = client_open(&self->where, config, &error);
    if (!self->link)
        return complain(STATUS_USAGE, &error);
    progress seen = {0};
    while (!has_arrived(self, config->tables)) {
        if (os_stop_requested()) {
            notify("interrupted");
            return STATUS_UNREACHABLE;
        }
        if (client_state_of(self->link) == CLIENT_REFUSED || client_faulted(self->link) ||
            cli_connection_timed_out(self))
            return cli_connection_trouble(self);
        if (has_stalled(self, &seen)) {
            notify("%s is answering, but not sending its tables", self->where.name);
            return STATUS_UNREACHABLE;
        }
        cli_connection_step(self);
    }
    return STATUS_DONE;
}

void cli_connection_end(cli_connection *self)
{
    client_close(self->link);
    profile_free(&self->settings);
    free(self->wanted);
}
