/* The dashboard's loop: sleep, listen to the session and the user, and paint what has changed. */
#include "tui/tui.h"

#include "base/stop.h"
#include "console/alerts.h"
#include "link/wait.h"
#include "tui/orders.h"
#include "tui/picture.h"

enum {
    LONGEST_SLEEP_MS = 250, /* a signal that lands just before the sleep is seen within this */
    SYNC_REFRESH_MS = 250,  /* for the progress of a first sync, however slow the refresh is */
    INPUTS_AT_ONCE = 64     /* so that a long paste does not starve the link */
};

/* What a picture depends on, apart from the user's own doing. */
typedef struct scene {
    client_state state;
    uint64_t stale_seconds;
    unsigned synced;
    uint64_t revision;
} scene;

typedef struct loop {
    dashboard *board;
    scene painted;
    uint64_t painted_ms;
} loop;

static scene scene_now(const dashboard *board)
{
    const model *shown = board->open ? client_model(board->link) : dashboard_model(board);
    client_state state = client_state_of(board->link);
    /* A session that was never heard has no age, but why it is not heard can still change. */
    uint64_t age_ms = client_age_ms(board->link);
    return (scene){.state = state,
                   .stale_seconds =
                       state != CLIENT_STALE ? 0 : (age_ms ? age_ms : pt_now_ms()) / 1000,
                   .synced = shown->synced,
                   .revision = shown->revision};
}

/* When the next picture is due; UINT64_MAX while there is nothing new to show. */
static uint64_t paint_due_ms(const loop *self)
{
    scene now = scene_now(self->board);
    uint64_t refresh_ms = (uint64_t)self->board->settings->refresh_ms;
    if (self->board->changed || now.state != self->painted.state ||
        now.stale_seconds != self->painted.stale_seconds || now.synced != self->painted.synced)
        return 0;
    if (now.revision == self->painted.revision)
        return UINT64_MAX;
    return self->painted_ms +
           (now.synced == ALL_TABLES ? refresh_ms : MIN(refresh_ms, SYNC_REFRESH_MS));
}

static void show(loop *self, uint64_t now_ms)
{
    dashboard *board = self->board;
    terminal_show(board->screen);
    client_focus(board->link, board->watched.ids, board->watched.count);
    self->painted = scene_now(board);
    self->painted_ms = now_ms;
    board->changed = false;
}

/* Each input acts on the picture that the one before it left. Returns how many there were. */
static int take_inputs(dashboard *board)
{
    input event;
    int count = 0;
    for (; count < INPUTS_AT_ONCE && !board->quitting && terminal_read(&event); count++) {
        dashboard_handle(board, &event);
        picture_draw(board);
    }
    return count;
}

static void sleep_until(const dashboard *board, uint64_t due_ms)
{
    pt_socket sockets[] = {terminal_socket(), client_socket(board->link)};
    uint64_t now_ms = pt_now_ms();
    uint64_t wait_ms = MIN(client_patience_ms(board->link), LONGEST_SLEEP_MS);
    wait_for_sockets(sockets, COUNT(sockets), due_ms > now_ms ? MIN(wait_ms, due_ms - now_ms) : 0);
}

static exit_status run_loop(dashboard *board, alerts *watching, pt_error *error)
{
    loop self = {.board = board};
    while (!board->quitting && !stop_requested() && !terminal_gone()) {
        uint64_t now_ms = pt_now_ms();
        client_update(board->link, now_ms);
        if (client_state_of(board->link) == CLIENT_REFUSED) {
            error_set(error, "%s", client_trouble(board->link));
            return STATUS_DENIED;
        }
        if (alerts_update(watching, client_mirror(board->link),
                          client_state_of(board->link) == CLIENT_LIVE, now_ms))
            terminal_ring();
        board->changed |= notice_expire(&board->latest, now_ms);
        bool had_input = take_inputs(board) > 0;
        bool due = paint_due_ms(&self) <= now_ms;
        if (due && !had_input)
            picture_draw(board);
        if (due || had_input)
            show(&self, now_ms);
        sleep_until(board, had_input ? 0 : paint_due_ms(&self));
    }
    return STATUS_DONE;
}

static exit_status run_linked(dashboard *board, pt_error *error)
{
    client_config config = {.tables = ALL_TABLES,
                            .refresh_ms = (uint32_t)board->settings->refresh_ms,
                            .readonly = board->settings->readonly,
                            .report = order_report,
                            .user = board};
    board->link = client_open(board->where, &config, error);
    if (!board->link)
        return STATUS_FAILED;
    alerts *watching = alerts_create(board->where);
    exit_status status = run_loop(board, watching, error);
    alerts_destroy(watching);
    client_close(board->link);
    return status;
}

exit_status tui_run(const profile *settings, const target *where, pt_error *error)
{
    dashboard board;
    theme colors;
    exit_status status = STATUS_USAGE;
    if (dashboard_init(&board, settings, where, error) &&
        theme_load(&settings->file, &colors, error))
        board.screen = terminal_open(&colors, settings->mouse, error);
    if (board.screen) {
        status = run_linked(&board, error);
        terminal_close(board.screen);
    }
    dashboard_free(&board);
    return status;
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
