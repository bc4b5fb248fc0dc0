/* The dashboard's loop: sleep, listen to the session and the user, and paint what has changed. */
#include "tui/tui.h"

#include <stdlib.h>
#include <string.h>

#include "app/stop_signal.h"
#include "app/wait.h"
#include "base/text.h"
#include "console/alerts/alerts.h"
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
    dashboard *board;
    alerts *watching; /* NULL in a replay */
    bool pausable;    /* the Sessions view has been live, so it has something to freeze */
    scene painted;
    uint64_t painted_ms, summed_ms;
    uint64_t columns_checked; /* the session's incarnation */
} loop;

static scene scene_now(const dashboard *board)
{
    const session_mirror *shown = board->open ? dashboard_live(board) : dashboard_model(board);
    client_state state = dashboard_link_state(board);
    /* A session that was never heard has no age, but why it is not heard can still change. */
    uint64_t age_ms = board->link ? client_age_ms(board->link) : 0;
    return (scene){.state = state,
                   .stale_seconds =
                       state != CLIENT_STALE ? 0 : (age_ms ? age_ms : pt_now_ms()) / 1000,
                   .history_seconds = board->past ? board->time.live.moment_ms / 1000 : 0,
                   .synced = shown->synced,
                   .revision = shown->revision};
}

/* When the next picture is due; UINT64_MAX while there is nothing new to show. */
static uint64_t paint_due_ms(const loop *self)
{
    scene now = scene_now(self->board);
    uint64_t refresh_ms = (uint64_t)self->board->settings->refresh_ms;
    if (self->board->changed || now.state != self->painted.state ||
        now.stale_seconds != self->painted.stale_seconds || now.synced != self->painted.synced ||
        now.history_seconds != self->painted.history_seconds)
        return 0;
    if (now.revision == self->painted.revision)
        return UINT64_MAX;
    return self->painted_ms +
           (now.synced == ALL_TABLES ? refresh_ms : MIN(refresh_ms, SYNC_REFRESH_MS));
}

/* Draws the picture, and notes which peers are in it. */
static void draw(dashboard *board, bool hurried)
{
    board->watched_peers.count = 0;
    picture_draw(board, hurried);
    if (board->showing == SHOWING_DETAIL && dashboard_sheet(board)->kind->rows == ROWS_PEERS)
        dashboard_watch_peer(board, board->detail);
}

static void paint(loop *self, uint64_t now_ms)
{
    dashboard *board = self->board;
    draw(board, false);
    terminal_show(board->screen);
    self->painted = scene_now(board);
    self->painted_ms = now_ms;
    board->changed = false;
}

/* Each input acts on the picture that the one before it left. Returns how many there were. */
static int take_inputs(dashboard *board)
{
    input event;
    int count = 0;
    for (; count < INPUTS_AT_ONCE && !board->quitting && !board->next &&
           terminal_read(board->screen, &event);
         count++) {
        const view_state *shown = board->showing == SHOWING_TABLE ? dashboard_sheet(board) : NULL;
        if (shown && shown->sorting && !board->open) /* the key means the rows that are coming */
            view_state_refresh(dashboard_sheet(board), dashboard_source(board, NULL));
        dashboard_handle(board, &event);
        draw(board, shown == dashboard_sheet(board));
    }
    return count;
}

static void sleep_until(const dashboard *board, uint64_t due_ms)
{
    pt_socket sockets[] = {terminal_socket(), board->link ? client_socket(board->link) : -1};
    uint64_t wait_ms = board->time.playing || board->saves.count ? BUSY_SLEEP_MS : LONGEST_SLEEP_MS;
    uint64_t now_ms = pt_now_ms();
    wait_ms = due_ms > now_ms ? MIN(wait_ms, due_ms - now_ms) : 0;
    wait_ms = MIN(wait_ms, terminal_patience_ms(board->screen));
    if (board->link)
        wait_ms = MIN(wait_ms, client_patience_ms(board->link));
    if (board->sessions)
        fleet_wait(board->sessions, sockets, COUNT(sockets), wait_ms);
    else
        wait_for_sockets(sockets, COUNT(sockets), wait_ms);
}

static void listen_to_others(loop *self, uint64_t now_ms)
{
    dashboard *board = self->board;
    if (fleet_update(board->sessions, now_ms))
        terminal_ring(board->screen);
    self->pausable |= !board->past;
    if ((board->past && self->pausable) || now_ms - self->summed_ms < SYNC_REFRESH_MS)
        return;
    self->summed_ms = now_ms;
    if (fleet_summarise(board->sessions)) {
        dashboard_sheet_of(board, &sessions_view)->outdated = true;
        board->changed |= views[board->current] == &sessions_view;
    }
}

/* Once for each run of the session. */
static void check_columns(loop *self)
{
    dashboard *board = self->board;
    const session_mirror *session = client_model(board->link);
    pt_error why;
    if (self->columns_checked == session->incarnation ||
        !(session->synced & TABLE_BIT(TABLE_TYPES)))
        return;
    self->columns_checked = session->incarnation;
    for (size_t i = 0; i < view_count; i++)
        if (!view_state_check_columns(&board->sheets[i], session, &why))
            notice_set(&board->latest, TONE_WARNING, "In the profile: %s", why.text);
}

/* False once the session has refused this console. */
static bool listen_to_session(loop *self, uint64_t now_ms)
{
    client *link = self->board->link;
    client_update(link, now_ms);
    check_columns(self);
    history_capture_note_link(&self->board->time.live, client_state_of(link) == CLIENT_LIVE);
    if (alerts_update(self->watching, client_mirror(link), client_state_of(link) == CLIENT_LIVE,
                      now_ms))
        terminal_ring(self->board->screen);
    if (self->board->sessions)
        listen_to_others(self, now_ms);
    return client_state_of(link) != CLIENT_REFUSED;
}

static exit_status run_loop(dashboard *board, alerts *watching, pt_error *error)
{
    loop self = {.board = board, .watching = watching};
    while (!board->quitting && !board->next && !stop_requested() && !terminal_gone()) {
        uint64_t now_ms = pt_now_ms();
        if (board->link && !listen_to_session(&self, now_ms)) {
            error_set(error, "%s", client_trouble(board->link));
            return STATUS_DENIED;
        }
        playback_play(board, now_ms);
        saving_update(board);
        board->changed |= notice_expire(&board->latest, now_ms);
        board->changed |= terminal_update(board->screen);
        if (stop_requested())
            break;
        bool had_input = take_inputs(board) > 0;
        if (had_input && !board->next)
            terminal_show(board->screen);
        view_state *rows = dashboard_sheet(board);
        if (rows->sorting && !had_input)
            board->changed |= view_state_sort_on(rows, dashboard_source(board, NULL));
        /* A hurried picture is followed by a true one when that is due, keys or no keys. */
        if (paint_due_ms(&self) <= now_ms && !board->next)
            paint(&self, now_ms);
        if (board->link)
            client_focus(board->link, &board->watched, &board->watched_peers);
        sleep_until(board, had_input || rows->sorting ? 0 : paint_due_ms(&self));
    }
    return STATUS_DONE;
}

static exit_status run_linked(dashboard *board, pt_error *error)
{
    const profile *settings = board->settings;
    client_config config = {.tables = ALL_TABLES,
                            .refresh_ms = (uint32_t)settings->refresh_ms,
                            .readonly = settings->readonly,
                            .key = &board->user_key,
                            .serves_keys = true,
                            .report = order_report,
                            .user = board};
    board->link = client_open(&board->where, &config, error);
    if (!board->link)
        return STATUS_FAILED;
    alerts *watching = alerts_create(&board->where);
    if (!mirror_keep_journal(client_mirror(board->link)))
        out_of_memory();
    history_capture_start(&board->time.live, client_mirror(board->link),
                          settings->history_seconds * 1000, (size_t)settings->history_mib << 20);
    exit_status status = run_loop(board, watching, error);
    playback_reset(board);
    alerts_destroy(watching);
    client_close(board->link);
    return status;
}

static exit_status run_sessions(dashboard *board, pt_error *error)
{
    exit_status status = run_linked(board, error);
    while (status == STATUS_DONE && board->next) {
        dashboard_turn_to_next(board);
        status = run_linked(board, error);
    }
    return status;
}

/* `file` is NULL for a live session. */
static exit_status run_on_terminal(dashboard *board, const recording *file, int64_t time_ms,
                                   pt_error *error)
{
    theme colors;
    if (!theme_load(&board->settings->file, &colors, error))
        return STATUS_USAGE;
    if (!file && !user_key_open(&board->user_key, error))
        return STATUS_FAILED;
    board->screen = terminal_open(&colors, board->settings->mouse, error);
    if (!board->screen)
        return STATUS_USAGE;
    board->time.file = file;
    playback_reset(board);
    if (file)
        playback_goto(board, time_ms);
    exit_status status = file ? run_loop(board, NULL, error) : run_sessions(board, error);
    terminal_close(board->screen);
    if (!saving_finish(&board->saves, status == STATUS_DONE ? error : NULL) &&
        status == STATUS_DONE)
        return STATUS_FAILED;
    return status;
}

static exit_status run(const profile *settings, const target *where, const recording *file,
                       int64_t time_ms, pt_error *error)
{
    dashboard board;
    exit_status status = STATUS_USAGE;
    if (dashboard_init(&board, settings, where, error))
        status = run_on_terminal(&board, file, time_ms, error);
    dashboard_free(&board);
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
