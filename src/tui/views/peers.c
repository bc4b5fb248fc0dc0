/* The Peers view: the table, the selected peer's main record and the latest events; and the detail
 * of one peer. */
#include <inttypes.h>
#include <string.h>

#include "tui/state/display.h"
#include "tui/views/detail.h"
#include "tui/views/events.h"
#include "tui/views/grid.h"
#include "tui/widgets/chart.h"

enum { SLOW_MS = 150, VERY_SLOW_MS = 300, LOSSY_PCT = 2, VERY_LOSSY_PCT = 10 };
enum { MAX_RECORDS_LISTED = 100, TALL = 40, FIELD_GAP = 3 };
enum {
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

/* A column of the Peers table, shown as a label and a value. */
typedef struct figure {
    const char *label, *key;
} figure;

static void draw_figure(const dashboard *self, const mirror_peer *peer, const figure *wanted,
                        int label_width, line_writer line)
{
    cell_source at = dashboard_source(self, peer);
    buffer text = {0};
    column shown;
    column_find(ROWS_PEERS, wanted->key, &shown, NULL);
    column_format(&shown, &at, &text);
    line_writer_skip(&line, 2);
    line_writer_cell(&line, TONE_LABEL, wanted->label, label_width + 2, false);
    line_writer_text(&line, tone_of(&shown, peer), text_from(&text).text);
}

static void write_figures(const dashboard *self, const mirror_peer *peer, scroll_text *out)
{
    enum { LEFT_WIDTH = 30 };
    static const figure figures[][2] = {
        {{.label = "round trip", .key = "rtt"}, {.label = "state", .key = "state"}},
        {{.label = "jitter", .key = "jitter"}, {.label = "slot", .key = "slot"}},
        {{.label = "loss", .key = "loss"}, {.label = "sync", .key = "sync"}},
        {{.label = "in/s", .key = "in"}, {.label = "transport", .key = "transport"}},
        {{.label = "out/s", .key = "out"}, {.label = "address", .key = "address"}},
    };
    for (size_t i = 0; i < COUNT(figures); i++) {
        line_writer left = scroll_text_line(out);
        line_writer right =
            line_writer_split_end(&left, MAX(line_writer_room(&left) - LEFT_WIDTH, 0));
        draw_figure(self, peer, &figures[i][0], out->label_width, left);
        draw_figure(self, peer, &figures[i][1], out->label_width, right);
    }
    if (peer->simulated)
        scroll_text_entry(out, "simulated", TONE_WARNING, peer->simulated);
    if (peer->joined_ms)
        scroll_text_entry(out, "joined", TONE_TEXT, text_clock(peer->joined_ms).text);
    if (peer->name && text_columns(peer->name) > out->within.width / 2)
        scroll_text_entry(out, "name", TONE_TEXT, peer->name);
}

/* Draws as many of a record's fields as fit on the line. */
static void draw_fields(const dashboard *self, const mirror_record *record, line_writer *line)
{
    buffer value = {0};
    for (size_t i = 0; i < record->type->count && line_writer_room(line) > 0; i++) {
        buffer_truncate(&value, 0);
        display_field(&value, self, record, i, false);
        line_writer_labelled(line, record->type->fields[i].name, TONE_TEXT, buffer_text(&value),
                             FIELD_GAP);
    }
    buffer_free(&value);
}

static void write_records(const dashboard *self, pt_id peer, scroll_text *out)
{
    const mirror_record *record = mirror_owned(dashboard_shown(self), peer);
    scroll_text_heading(out, record ? "Records that it owns" : "It owns no records");
    for (int listed = 0; record && listed < MAX_RECORDS_LISTED; listed++) {
        fixed_text label = text_printf("%s %" PRIu64, record->type->name, record->entry.id);
        line_writer line = scroll_text_line(out);
        line_writer_skip(&line, 2);
        line_writer_cell(&line, TONE_TITLE, label.text,
                         MAX(out->label_width, text_columns(label.text)) + 2, false);
        draw_fields(self, record, &line);
        record = record->next;
    }
    if (record)
        scroll_text_entry(
            out, "and more", TONE_TEXT,
            text_printf("The Records view lists them all with the filter owner=%" PRIu64, peer)
                .text);
}

static void write_history(const value_series *past, scroll_text *out)
{
    static const struct {
        const char *title;
        chart_style style;
    } charts[VALUE_SERIES_PEER_LINES] = {
        {.title = "Round trip", .style = {.format = format_ms, .height = 4}},
        {.title = "Loss", .style = {.format = format_percent, .height = 2}},
        {.title = "Traffic in, per second", .style = {.format = format_bytes, .height = 2}},
        {.title = "Traffic out, per second", .style = {.format = format_bytes, .height = 2}}};
    for (size_t i = 0; i < COUNT(charts); i++) {
        chart_style style = charts[i].style;
        style.height *= out->within.height >= TALL ? 2 : 1;
        style.lower_is_better = true;
        scroll_text_heading(out, "%s", charts[i].title);
        chart_write(out, past, i, style);
    }
}

static void write_detail(dashboard *self, const void *row, scroll_text *out)
{
    const mirror_peer *peer = row;
    scroll_text beside;
    scroll_text *charts = scroll_text_split(out, &beside);
    scroll_text_heading(out, "%s%s", display_peer(dashboard_shown(self), peer->entry.id).text,
                        peer->host ? ", the host" : "");
    write_figures(self, peer, out);
    const char *differs = display_find_text(&peer->details, "differs");
    if (charts == out && differs) /* in one column, the charts push the details off the screen */
        scroll_text_entry(out, "differs", TONE_BAD, differs);
    write_history(playback_series(self, TABLE_PEERS, peer->entry.id), charts);
    detail_write_pairs(self, "Details", &peer->details, out);
    write_records(self, peer->entry.id, out);
    scroll_text_join(out, charts);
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
        draw_fields(self, record, &line);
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
    .write_detail = write_detail,
};
