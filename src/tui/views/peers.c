/* The Peers view: the table of peers, the selected peer's main record, and the latest events. */
#include <inttypes.h>
#include <string.h>

#include "tui/views/detail.h"
#include "tui/views/events.h"
#include "tui/views/grid.h"
#include "tui/views/peer_detail.h"

enum {
    SLOW_MS = 150,
    VERY_SLOW_MS = 300,
    LOSSY_PCT = 2,
    VERY_LOSSY_PCT = 10,
    SUMMARY_LINES = 2,
    LEAST_EVENT_LINES = 3,
    LEAST_TABLE_LINES = 5,
    USUAL_TABLE_LINES = 10, /* so that the panes do not move when a few peers join */
    DETAILS_WIDTH = 66,
    MAX_RECORDS_SEARCHED = 1024 /* by main_record() */
};

static pt_id peer_of(const void *row)
{
    return ((const mirror_peer *)row)->entry.id;
}

static tone threshold_tone(double value, double poor, double bad)
{
    return value >= bad ? TONE_BAD : value >= poor ? TONE_WARNING : TONE_TEXT;
}

static tone tone_of(const column *shown, const void *row)
{
    const mirror_peer *peer = row;
    if (strcmp(shown->key, "rtt") == 0)
        return threshold_tone(peer->link.rtt_ms, SLOW_MS, VERY_SLOW_MS);
    if (strcmp(shown->key, "loss") == 0)
        return threshold_tone(peer->link.loss_pct, LOSSY_PCT, VERY_LOSSY_PCT);
    if (strcmp(shown->key, "state") == 0 && (peer->state == PT_PEER_CONNECTING || peer->silent_s))
        return TONE_WARNING;
    if (strcmp(shown->key, "sync") == 0 && peer->sync != PT_SYNC_UNKNOWN)
        return peer->sync == PT_SYNC_OK         ? TONE_GOOD
               : peer->sync == PT_SYNC_DIVERGED ? TONE_BAD
                                                : TONE_WARNING;
    if (strcmp(shown->key, "history") == 0)
        return TONE_GRAPH;
    if (strcmp(shown->key, "name") == 0)
        return peer->simulated || peer->silent_s ? TONE_WARNING : TONE_TITLE;
    return TONE_TEXT;
}

/* A host owns the world's records as well as its player's, so take the one with the lowest id. */
static const mirror_record *main_record(const session_mirror *session, pt_id peer)
{
    const mirror_record *best = mirror_owned(session, peer);
    const mirror_record *each = best;
    for (int tried = 0; each && tried < MAX_RECORDS_SEARCHED; tried++, each = each->next)
        if (each->entry.id < best->entry.id)
            best = each;
    return best;
}

static void draw_main_record(dashboard *self, pt_id peer, line_writer rule, line_writer line)
{
    const mirror_record *record = main_record(dashboard_shown(self), peer);
    buffer title = {0};
    format_peer(&title, dashboard_shown(self), peer);
    if (record) {
        buffer_printf(&title, ": %s %" PRIu64 ", owner %" PRIu64 ", observers ", record->type->name,
                      record->entry.id, record->owner);
        format_observers(&title, record);
        peer_detail_draw_record(self, record, &line);
        dashboard_watch(self, ROWS_RECORDS, record->entry.id);
    } else {
        line_writer_text(&line, TONE_FAINT, "This peer owns no record.");
    }
    line_writer_rule(rule, text_from(&title).text);
}

static void draw_summary(dashboard *self, area within)
{
    const view_state *table = dashboard_view(self);
    line_writer rule = line_writer_at(within, 0);
    line_writer line = line_writer_at(within, 1);
    line_writer_skip(&line, 2);
    if (view_state_selection(table)) {
        draw_main_record(self, table->selected, rule, line);
    } else if (table->selected && table->list.count > 0) {
        line_writer_rule(rule, "Nobody is selected");
        line_writer_printf(
            &line, TONE_TEXT, "Peer %" PRIu64 " %s. %s or %s selects another.", table->selected,
            dashboard_row(self, table->selected) ? "is filtered out" : "has left",
            keymap_label(&self->keys, "up").text, keymap_label(&self->keys, "down").text);
    }
}

/* A wide screen has room for the selected peer's details, which this takes off `rest`. */
static void draw_details(const dashboard *self, area *rest)
{
    const mirror_peer *peer = dashboard_selected_row(self);
    if (!peer || peer->details.count == 0 || rest->width < SCROLL_TEXT_WIDE)
        return;
    scroll_text out = {.within = area_take_right(rest, DETAILS_WIDTH)};
    detail_write_pairs(self, "Details", &peer->details, &out);
}

/* The table gets the lines that it needs, while the panes still fit. The events get the rest. */
static void draw(dashboard *self, area within)
{
    int most = within.height - SUMMARY_LINES - LEAST_EVENT_LINES;
    int needed =
        MAX((int)dashboard_view(self)->list.total + 1, MIN(within.height / 3, USUAL_TABLE_LINES));
    int lines = most < LEAST_TABLE_LINES ? within.height : MIN(needed, most);
    grid_draw(self, area_take_top(&within, MAX(lines, LEAST_TABLE_LINES)));
    within = area_inset(within, 1);
    draw_summary(self, area_take_top(&within, SUMMARY_LINES));
    draw_details(self, &within);
    events_draw_latest(self, within);
}

const view peers_view = {
    .title = "Peers",
    .rows = ROWS_PEERS,
    .source = TABLE_PEERS,
    .selection = SELECT_NOBODY,
    .when_empty = "Nobody is connected. Players appear here as they join.",
    .filter_example = "rtt>100 loss>2",
    .peer_of = peer_of,
    .tone_of = tone_of,
    .draw = draw,
    .write_detail = peer_detail_write,
};
