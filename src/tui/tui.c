/* The dashboard's loop: sleep, listen to the session and the user, and paint what has changed. */
#include "tui/tui.h"

#include <stdlib.h>
#include <string.h>

#include "app/wait.h"
#include "base/text.h"
#include "console/alerts/alerts.h"
#include "os/signal.h"
#include "storage/keys.h"
#include "tui/commands/commands.h"
#include "tui/render.h"

enum {
    LONGEST_SLEEP_MS = 250, /* a signal that lands just before the sleep is seen within this */
    SYNC_REFRESH_MS = 250,  /* for the progress of a first sync, however slow the refresh is */
    BUSY_SLEEP_MS = 40,     /* while a replay plays, or a save is written */
    INPUTS_AT_ONCE = 64     /* so that a flood of input does not starve the link */
};

/* What a picture depends on, apart from the user's own doing. */
typedef struct scene {
    client_state state;
    uint64_t stale_seconds;
    int64_t history_seconds; /* where the timeline ends */
    unsigned synced;
    uint64_t revision;
} scene;

typedef struct loop {
    dashboard *dash;
    alerts *watching; /* NULL in a replay */
    bool pausable;    /* the Sessions view has been live, so it has something to freeze */
    scene painted;
    uint64_t painted_ms, summed_ms;
    uint64_t columns_checked; /* the session's incarnation */
} loop;

static scene scene_now(const dashboard *dash)
{
    const session_mirror *shown = dash->modal ? dashboard_live(dash) : dashboard_shown(dash);
    client_state state = dashboard_client_state(dash);
    /* A session that was never heard has no age, but why it is not heard can still change. */
    uint64_t age_ms = dash->client ? client_age_ms(dash->client) : 0;
    return (scene){.state = state,
                   .stale_seconds =
                       state != CLIENT_STALE ? 0 : (age_ms ? age_ms : pt_now_ms()) / 1000,
                   .history_seconds = dash->past ? dash->playback.live.moment_ms / 1000 : 0,
                   .synced = shown->synced,
                   .revision = shown->revision};
}

/* When the next picture is due; UINT64_MAX while there is nothing new to show. */
static uint64_t paint_due_ms(const loop *self)
{
    scene now = scene_now(self->dash);
    uint64_t refresh_ms = (uint64_t)self->dash->settings->refresh_ms;
    if (self->dash->changed || now.state != self->painted.state ||
        now.stale_seconds != self->painted.stale_seconds || now.synced != self->painted.synced ||
        now.history_seconds != self->painted.history_seconds)
        return 0;
    if (now.revision == self->painted.revision)
        return UINT64_MAX;
    return self->painted_ms +
           (now.synced == ALL_TABLES ? refresh_ms : MIN(refresh_ms, SYNC_REFRESH_MS));
}

/* Draws the picture, and notes which peers are in it. */
static void draw(dashboard *dash, bool hurried)
{
    dash->watched_peers.count = 0;
    render_frame(dash, hurried);
    if (dash->showing == SHOWING_DETAIL && dashboard_view(dash)->view->rows == ROWS_PEERS)
        dashboard_watch_peer(dash, dash->detail);
}

static void paint(loop *self, uint64_t now_ms)
{
    dashboard *dash = self->dash;
    draw(dash, false);
    terminal_show(dash->screen);
    self->painted = scene_now(dash);
    self->painted_ms = now_ms;
    dash->changed = false;
}

/* Each input acts on the picture that the one before it left. Returns how many there were. */
static int take_inputs(dashboard *dash)
{
    input event;
    int count = 0;
    for (; count < INPUTS_AT_ONCE && !dash->quitting && !dash->next_target &&
           terminal_read(dash->screen, &event);
         count++) {
        const view_state *shown = dash->showing == SHOWING_TABLE ? dashboard_view(dash) : NULL;
        if (shown && shown->sorting && !dash->modal) /* the key means the rows that are coming */
            view_state_refresh(dashboard_view(dash), dashboard_source(dash, NULL));
        dashboard_handle(dash, &event);
        draw(dash, shown == dashboard_view(dash));
    }
    return count;
}

static void sleep_until(const dashboard *dash, uint64_t due_ms)
{
    pt_socket sockets[] = {terminal_socket(), dash->client ? client_socket(dash->client) : -1};
    uint64_t wait_ms =
        dash->playback.playing || dash->saves.count ? BUSY_SLEEP_MS : LONGEST_SLEEP_MS;
    uint64_t now_ms = pt_now_ms();
    wait_ms = due_ms > now_ms ? MIN(wait_ms, due_ms - now_ms) : 0;
    wait_ms = MIN(wait_ms, terminal_timeout_ms(dash->screen));
    if (dash->client)
        wait_ms = MIN(wait_ms, client_patience_ms(dash->client));
    if (dash->fleet)
        fleet_wait(dash->fleet, sockets, COUNT(sockets), wait_ms);
    else
        wait_for_sockets(sockets, COUNT(sockets), wait_ms);
}

static void listen_to_others(loop *self, uint64_t now_ms)
{
    dashboard *dash = self->dash;
    if (fleet_update(dash->fleet, now_ms))
        terminal_bell(dash->screen);
    self->pausable |= !dash->past;
    if ((dash->past && self->pausable) || now_ms - self->summed_ms < SYNC_REFRESH_MS)
        return;
    self->summed_ms = now_ms;
    if (fleet_summarise(dash->fleet)) {
        dashboard_view_of(dash, &sessions_view)->outdated = true;
        dash->changed |= views[dash->current] == &sessions_view;
    }
}

/* Once for each run of the session. */
static void check_columns(loop *self)
{
    dashboard *dash = self->dash;
    const session_mirror *session = client_model(dash->client);
    pt_error why;
    if (self->columns_checked == session->incarnation ||
        !(session->synced & TABLE_BIT(TABLE_TYPES)))
        return;
    self->columns_checked = session->incarnation;
    for (size_t i = 0; i < view_count; i++)
        if (!view_state_check_columns(&dash->view_states[i], session, &why))
            status_message_set(&dash->message, TONE_WARNING, "In the profile: %s", why.text);
}

/* False once the session has refused this console. */
static bool listen_to_session(loop *self, uint64_t now_ms)
{
    client *link = self->dash->client;
    client_update(link, now_ms);
    check_columns(self);
    history_capture_note_link(&self->dash->playback.live, client_state_of(link) == CLIENT_LIVE);
    if (alerts_update(self->watching, client_mirror(link), client_state_of(link) == CLIENT_LIVE,
                      now_ms))
        terminal_bell(self->dash->screen);
    if (self->dash->fleet)
        listen_to_others(self, now_ms);
    return client_state_of(link) != CLIENT_REFUSED;
}

static exit_status run_loop(dashboard *dash, alerts *watching, pt_error *error)
{
    loop self = {.dash = dash, .watching = watching};
    while (!dash->quitting && !dash->next_target && !os_stop_requested() && !terminal_hung_up()) {
        uint64_t now_ms = pt_now_ms();
        if (dash->client && !listen_to_session(&self, now_ms)) {
            error_set(error, "%s", client_trouble(dash->client));
            return STATUS_DENIED;
        }
        playback_play(dash, now_ms);
        saving_update(dash);
        dash->changed |= status_message_expire(&dash->message, now_ms);
        dash->changed |= terminal_update(dash->screen);
        if (os_stop_requested())
            break;
        bool had_input = take_inputs(dash) > 0;
        if (had_input && !dash->next_target)
            terminal_show(dash->screen);
        view_state *rows = dashboard_view(dash);
        if (rows->sorting && !had_input)
            dash->changed |= view_state_continue_sort(rows, dashboard_source(dash, NULL));
        /* A hurried picture is followed by a true one when that is due, keys or no keys. */
        if (paint_due_ms(&self) <= now_ms && !dash->next_target)
            paint(&self, now_ms);
        if (dash->client)
            client_focus(dash->client, &dash->watched_records, &dash->watched_peers);
        sleep_until(dash, had_input || rows->sorting ? 0 : paint_due_ms(&self));
    }
    return STATUS_DONE;
}

static exit_status run_linked(dashboard *dash, pt_error *error)
{
    const profile *settings = dash->settings;
    client_config config = {.tables = ALL_TABLES,
                            .refresh_ms = (uint32_t)settings->refresh_ms,
                            .readonly = settings->readonly,
                            .key = &dash->user_key,
                            .serves_keys = true,
                            .report = commands_on_report,
                            .user = dash};
    dash->client = client_open(&dash->target, &config, error);
    if (!dash->client)
        return STATUS_FAILED;
    alerts *watching = alerts_create(&dash->target);
    if (!mirror_keep_journal(client_mirror(dash->client)))
        out_of_memory();
    history_capture_start(&dash->playback.live, client_mirror(dash->client),
                          settings->history_seconds * 1000, (size_t)settings->history_mib << 20);
    exit_status status = run_loop(dash, watching, error);
    playback_reset(dash);
    alerts_destroy(watching);
    client_close(dash->client);
    return status;
}

static exit_status run_sessions(dashboard *dash, pt_error *error)
{
    exit_status status = run_linked(dash, error);
    while (status == STATUS_DONE && dash->next_target) {
        dashboard_turn_to_next(dash);
        status = run_linked(dash, error);
    }
    return status;
}

/* `file` is NULL for a live session. */
static exit_status run_on_terminal(dashboard *dash, const recording *file, int64_t time_ms,
                                   pt_error *error)
{
    theme colors;
    if (!theme_load(&dash->settings->file, &colors, error))
        return STATUS_USAGE;
    if (!file && !user_key_open(&dash->user_key, error))
        return STATUS_FAILED;
    dash->screen = terminal_open(&colors, dash->settings->mouse, error);
    if (!dash->screen)
        return STATUS_USAGE;
    dash->playback.file = file;
    playback_reset(dash);
    if (file)
        playback_goto(dash, time_ms);
    exit_status status = file ? run_loop(dash, NULL, error) : run_sessions(dash, error);
    terminal_close(dash->screen);
    if (!saving_finish(&dash->saves, status == STATUS_DONE ? error : NULL) && status == STATUS_DONE)
        return STATUS_FAILED;
    return status;
}

static exit_status run(const profile *settings, const target *where, const recording *file,
                       int64_t time_ms, pt_error *error)
{
    dashboard dash;
    exit_status status = STATUS_USAGE;
    if (dashboard_init(&dash, settings, where, error))
        status = run_on_terminal(&dash, file, time_ms, error);
    dashboard_free(&dash);
    return status;
}

exit_status tui_run(const profile *settings, const target *where, pt_error *error)
{
    return run(settings, where, NULL, 0, error);
}

exit_status tui_replay(const profile *settings, const recording *file, const char *path,
                       int64_t time_ms, pt_error *error)
{
    target nowhere = {.settings = settings};
    text_copy(nowhere.name, sizeof nowhere.name, path);
    return run(settings, &nowhere, file, time_ms, error);
}

bool tui_check_profile(const profile *settings, buffer *canonical, pt_error *error)
{
    keymap keys;
    theme colors;
    bool ok = keymap_load(settings, &keys, error) && theme_load(&settings->file, &colors, error);
    if (ok && canonical) {
        keymap_write(&keys, canonical);
        theme_write(&colors, canonical);
    }
    keymap_free(&keys);
    return ok;
}
