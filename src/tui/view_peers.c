/* The Peers view: the roster, the selected peer's own record, and the latest events. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "console/format.h"
#include "tui/chart.h"
#include "tui/grid.h"

enum {
    SLOW_MS = 150,
    VERY_SLOW_MS = 300,
    LOSSY_PCT = 2,
    VERY_LOSSY_PCT = 10,
    SUMMARY_LINES = 2,
    LEAST_EVENT_LINES = 3,
    LEAST_TABLE_LINES = 5,
    RECORDS_SEARCHED = 1024, /* for the one that stands for a peer */
    RECORDS_LISTED = 100     /* in a peer's detail */
};

static profile_table arrangement(const profile *settings)
{
    return settings->peers;
}

static const void *find(const model *session, pt_id id)
{
    return model_find_peer(session, id);
}

static pt_id peer_of(const void *row)
{
    return ((const model_peer *)row)->entry.id;
}

static tone graded(double value, double poor, double bad)
{
    return value >= bad ? TONE_BAD : value >= poor ? TONE_WARNING : TONE_TEXT;
}

static tone tone_of(const column *shown, const void *row)
{
    const model_peer *peer = row;
    if (strcmp(shown->key, "rtt") == 0)
        return graded(peer->link.rtt_ms, SLOW_MS, VERY_SLOW_MS);
    if (strcmp(shown->key, "loss") == 0)
        return graded(peer->link.loss_pct, LOSSY_PCT, VERY_LOSSY_PCT);
    if (strcmp(shown->key, "state") == 0 && peer->state == PT_PEER_CONNECTING)
        return TONE_WARNING;
    if (strcmp(shown->key, "sync") == 0 && peer->sync != PT_SYNC_UNKNOWN)
        return peer->sync == PT_SYNC_OK         ? TONE_GOOD
               : peer->sync == PT_SYNC_DIVERGED ? TONE_BAD
                                                : TONE_WARNING;
    if (strcmp(shown->key, "history") == 0)
        return TONE_GRAPH;
    if (strcmp(shown->key, "name") == 0)
        return peer->simulated ? TONE_WARNING : TONE_TITLE;
    return TONE_TEXT;
}

/* A host owns the world as well as its player, so this takes the oldest record that a peer has. */
static const model_record *own_record(const model *session, pt_id peer)
{
    const model_record *best = model_owned(session, peer);
    const model_record *each = best;
    for (int tried = 0; each && tried < RECORDS_SEARCHED; tried++, each = each->next)
        if (each->entry.id < best->entry.id)
            best = each;
    return best;
}

static void draw_own_record(dashboard *self, pt_id peer, pen rule, pen line)
{
    const model_record *record = own_record(dashboard_model(self), peer);
    buffer title = {0};
    format_peer(&title, dashboard_model(self), peer);
    if (record) {
        buffer_printf(&title, ": %s %" PRIu64 ", owner %" PRIu64 ", observers ", record->type->name,
                      record->entry.id, record->owner);
        format_observers(&title, record);
        records_draw_fields(self, record, &line);
        dashboard_watch(self, record->entry.id);
    } else {
        pen_text(&line, TONE_FAINT, "This peer owns no record.");
    }
    pen_rule(&rule, buffer_text(&title));
    buffer_free(&title);
}

static void draw_summary(dashboard *self, area within)
{
    const sheet *rows = dashboard_sheet(self);
    pen rule = pen_at(self->screen, within, 0);
    pen line = pen_at(self->screen, within, 1);
    pen_skip(&line, 2);
    if (sheet_selection(rows)) {
        draw_own_record(self, rows->selected, rule, line);
    } else if (rows->selected && rows->list.count > 0) {
        pen_rule(&rule, "Nobody is selected");
        pen_printf(&line, TONE_TEXT, "Peer %" PRIu64 " %s. %s or %s selects another.",
                   rows->selected,
                   find(dashboard_model(self), rows->selected) ? "is filtered out" : "has left",
                   keymap_label(&self->keys, "up").text, keymap_label(&self->keys, "down").text);
    }
}

/* The roster gets the lines that it needs, short of crowding the panes out; events get the rest. */
static void draw(dashboard *self, area within)
{
    int most = within.height - SUMMARY_LINES - LEAST_EVENT_LINES;
    int needed = MAX((int)dashboard_sheet(self)->list.total + 1, within.height / 3);
    int lines = most < LEAST_TABLE_LINES ? within.height : MIN(needed, most);
    grid_draw(self, area_take_top(&within, MAX(lines, LEAST_TABLE_LINES)));
    within = area_inset(within, 1);
    draw_summary(self, area_take_top(&within, SUMMARY_LINES));
    events_draw_latest(self, within);
}

/* One of the table's columns, as a label and its value. */
typedef struct figure {
    const char *label, *key;
} figure;

static void draw_figure(const dashboard *self, const model_peer *peer, const figure *wanted,
                        int label_width, pen line)
{
    cell_source at = dashboard_source(self, peer);
    buffer text = {0};
    column shown;
    if (!column_find(ROWS_PEERS, wanted->key, &shown, NULL))
        return;
    column_format(&shown, &at, &text);
    pen_skip(&line, 2);
    pen_cell(&line, TONE_LABEL, wanted->label, label_width + 2, false);
    pen_text(&line, tone_of(&shown, peer), buffer_text(&text));
    buffer_free(&text);
}

static void describe_figures(const dashboard *self, const model_peer *peer, page *out)
{
    enum { LEFT_WIDTH = 30 };
    static const figure figures[][2] = {
        {{"round trip", "rtt"}, {"state", "state"}}, {{"jitter", "jitter"}, {"slot", "slot"}},
        {{"loss", "loss"}, {"sync", "sync"}},        {{"in/s", "in"}, {"transport", "transport"}},
        {{"out/s", "out"}, {"address", "address"}},
    };
    buffer text = {0};
    for (size_t i = 0; i < COUNT(figures); i++) {
        pen left = page_line(out);
        pen right = pen_split_end(&left, MAX(pen_room(&left) - LEFT_WIDTH, 0));
        draw_figure(self, peer, &figures[i][0], out->label_width, left);
        draw_figure(self, peer, &figures[i][1], out->label_width, right);
    }
    if (peer->simulated)
        page_entry(out, "simulated", TONE_WARNING, peer->simulated);
    if (peer->joined_ms) {
        format_clock(&text, peer->joined_ms);
        page_take(out, "joined", TONE_TEXT, &text);
    }
    if (peer->name && text_columns(peer->name) > out->within.width / 2)
        page_entry(out, "name", TONE_TEXT, peer->name);
}

static void describe_records(const dashboard *self, pt_id peer, page *out)
{
    const model_record *record = model_owned(dashboard_model(self), peer);
    char label[2 * PT_MAX_NAME];
    buffer text = {0};
    page_heading(out, record ? "Records that it owns" : "It owns no records");
    for (int listed_so_far = 0; record && listed_so_far < RECORDS_LISTED; listed_so_far++) {
        snprintf(label, sizeof label, "%s %" PRIu64, record->type->name, record->entry.id);
        pen line = page_line(out);
        pen_skip(&line, 2);
        pen_cell(&line, TONE_TITLE, label, MAX(out->label_width, text_columns(label)) + 2, false);
        records_draw_fields(self, record, &line);
        record = record->next;
    }
    if (record) {
        buffer_printf(&text, "The Records view lists them all with the filter owner=%" PRIu64,
                      peer);
        page_take(out, "and more", TONE_TEXT, &text);
    }
}

static void describe_history(const trace *past, page *out)
{
    static const struct {
        const char *title;
        chart_style style;
    } plots[TRACE_PEER_LINES] = {{"Round trip", {format_ms, 4, true}},
                                 {"Loss", {format_percent, 2, true}},
                                 {"Traffic in, a second", {format_bytes, 2, true}},
                                 {"Traffic out, a second", {format_bytes, 2, true}}};
    for (size_t i = 0; i < COUNT(plots); i++) {
        page_heading(out, plots[i].title);
        chart_write(out, past, i, plots[i].style);
    }
}

static void describe(dashboard *self, const void *row, page *out)
{
    const model_peer *peer = row;
    buffer title = {0};
    view_name_peer(&title, dashboard_model(self), peer->entry.id);
    buffer_puts(&title, peer->host ? ", the host" : "");
    page_heading(out, buffer_text(&title));
    buffer_free(&title);
    describe_figures(self, peer, out);
    view_describe_pairs(self, "Details", &peer->details, out);
    describe_history(travel_trace(self, TABLE_PEERS, peer->entry.id), out);
    describe_records(self, peer->entry.id, out);
}

const view peers_view = {
    .name = "peers",
    .title = "Peers",
    .rows = ROWS_PEERS,
    .source = TABLE_PEERS,
    .selection = SELECT_NOBODY,
    .when_empty = "Nobody is connected. Players appear here as they join; to try a relay out, run "
                  "\"peertop bot --connect HOST:PORT\".",
    .arrangement = arrangement,
    .find = find,
    .peer_of = peer_of,
    .tone_of = tone_of,
    .draw = draw,
    .describe = describe,
};
