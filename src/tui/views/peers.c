/* The Peers view: the table, the selected peer's main record, the session's chief plots and the
 * latest events; and the detail of one peer. */
#include "tui/views/peers.h"

#include <inttypes.h>
#include <string.h>

#include "console/text/link_quality.h"
#include "tui/plots/row_plot.h"
#include "tui/plots/session_plots.h"
#include "tui/plots/styles.h"
#include "tui/state/display.h"
#include "tui/state/navigate.h"
#include "tui/views/detail.h"
#include "tui/views/events.h"
#include "tui/views/grid.h"

enum { MAX_RECORDS_LISTED = 100, FIELD_GAP = 3 };
enum {
    SUMMARY_LINES = 2,
    LEAST_EVENT_LINES = 3,
    MOST_EVENT_LINES = 14,
    LEAST_TABLE_LINES = 5,
    ALL_PLOTS_LINES = 24, /* from this height, there is room for more than the chief plots */
    DETAILS_WIDTH = 66,
    MAX_RECORDS_SEARCHED = 1024 /* by main_record() */
};

typedef struct peers_layout {
    int rows; /* kept for the table */
} peers_layout;

pt_id peers_peer_of(const void *row)
{
    return ((const mirror_peer *)row)->entry.id;
}

static tone threshold_tone(double value, double poor, double bad)
{
    return value >= bad ? TONE_BAD : value >= poor ? TONE_WARNING : TONE_TEXT;
}

tone peers_tone_of(const column *shown, const void *row)
{
    const mirror_peer *peer = row;
    tone rtt = threshold_tone(peer->link.rtt_ms, SLOW_MS, VERY_SLOW_MS);
    tone loss = threshold_tone(peer->link.loss_pct, LOSSY_PCT, VERY_LOSSY_PCT);
    if (strcmp(shown->key, "rtt") == 0)
        return rtt;
    if (strcmp(shown->key, "loss") == 0)
        return loss;
    if (strcmp(shown->key, "link") == 0)
        return rtt == TONE_BAD || loss == TONE_BAD ? TONE_BAD
               : link_trouble(peer) >= 1           ? TONE_WARNING
                                                   : TONE_TEXT;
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
    line_writer_text(&line, peers_tone_of(&shown, peer), text_from(&text).text);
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

/* Draws as many of a record's fields as fit on the line, and a sign if some do not. */
static void draw_fields(const dashboard *self, const mirror_record *record, line_writer *line)
{
    buffer value = {0};
    for (size_t i = 0; i < record->type->count && line_writer_room(line) > 0; i++) {
        buffer_truncate(&value, 0);
        display_field(&value, self, record, i, false);
        const char *name = record->type->fields[i].name;
        int after = i + 1 < record->type->count ? FIELD_GAP + 1 : 0;
        if (text_columns(name) + 1 + text_columns(buffer_text(&value)) + after >
            line_writer_room(line)) {
            line_writer_text(line, TONE_FAINT, glyph("…", "~"));
            break;
        }
        line_writer_labelled(line, name, TONE_TEXT, buffer_text(&value), FIELD_GAP);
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

/* In a column of their own, the plots fill the screen's height. */
static void write_history(dashboard *self, pt_id peer, bool own_column, scroll_text *out)
{
    enum { OTHER_LINES = 12 }; /* headings, statistics and axes */
    static const struct {
        const char *title;
        row_plot plot; /* its `rows` are the fewest */
    } plots[] = {{.title = "Round trip",
                  .plot = {.style = &rtt_style, .lines = {VALUE_SERIES_RTT}, .rows = 7}},
                 {.title = "Loss",
                  .plot = {.style = &percent_style, .lines = {VALUE_SERIES_LOSS}, .rows = 3}},
                 {.title = "Traffic per second",
                  .plot = {.style = &bytes_style,
                           .lines = {VALUE_SERIES_OUT, VALUE_SERIES_IN},
                           .names = {"out", "in"},
                           .rows = 4}}};
    const value_series *past = playback_series(self, TABLE_PEERS, peer);
    int spare = own_column ? out->within.height - OTHER_LINES : 0, least = 0;
    for (size_t i = 0; i < COUNT(plots); i++)
        least += plots[i].plot.rows;
    for (size_t i = 0; i < COUNT(plots); i++) {
        row_plot wanted = plots[i].plot;
        wanted.rows = MAX(wanted.rows, wanted.rows * spare / least);
        wanted.lower_is_better = wanted.style != &bytes_style;
        scroll_text_heading(out, "%s", plots[i].title);
        row_plot_write(self, past, &wanted, out);
    }
}

void peers_write_detail(dashboard *self, const void *row, scroll_text *out)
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
    write_history(self, peer->entry.id, charts != out, charts);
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

/* The rows to keep for the table. They grow by half at a time, and shrink only when two thirds are
 * empty, so that the panes keep still as peers come and go. */
static int table_rows(const dashboard *self, int height)
{
    const view_state *table = dashboard_view(self);
    peers_layout *layout = table->own;
    int peers = (int)table->list.total;
    int rows = MAX(LEAST_TABLE_LINES - 1, MIN(height / 3, 8));
    if (peers <= layout->rows && peers * 3 > layout->rows)
        return MAX(layout->rows, rows);
    while (rows < peers)
        rows += rows / 2;
    layout->rows = rows;
    return rows;
}

static void open_overview(dashboard *self, size_t which)
{
    (void)which;
    navigate_to_named_view(self, "overview");
}

/* Takes the plots' lines off `rest`, if that leaves enough for the events. */
static void draw_plots(dashboard *self, area *rest)
{
    int share = rest->width >= SCROLL_TEXT_WIDE ? rest->height * 2 / 5 : rest->height / 3;
    int lines = rest->height - MAX(LEAST_EVENT_LINES, MIN(share, MOST_EVENT_LINES));
    area plots = area_take_top(rest, lines >= SESSION_PLOTS_CHIEF_LINES ? lines : 0);
    if (plots.height >= ALL_PLOTS_LINES)
        session_plots_draw_all(self, plots, session_plots_fitted_span(self), false);
    else
        session_plots_draw_chief(self, plots);
    for (int i = 0; i < plots.height; i++) {
        line_writer line = line_writer_at(plots, i);
        dashboard_add_clickable(self, &line, line.end, open_overview, 0);
    }
}

static void draw(dashboard *self, area within)
{
    int most = within.height - SUMMARY_LINES - LEAST_EVENT_LINES;
    int needed = table_rows(self, within.height) + 1;
    grid_draw(self,
              area_take_top(&within, most < LEAST_TABLE_LINES ? within.height : MIN(needed, most)));
    within = area_inset(within, 1);
    draw_summary(self, area_take_top(&within, SUMMARY_LINES));
    draw_plots(self, &within);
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
    .peer_of = peers_peer_of,
    .tone_of = peers_tone_of,
    .draw = draw,
    .write_detail = peers_write_detail,
    .hints =
        (const view_hint[]){
            {.actions = "left, right", .label = "Cursor", .shown = plot_time_has_axis}, {0}},
    .own_size = sizeof(peers_layout),
};
