#include "tui/views/peer_detail.h"

#include <inttypes.h>

#include "tui/state/display.h"
#include "tui/views/detail.h"
#include "tui/widgets/chart.h"

enum { MAX_RECORDS = 100, TALL = 40, FIELD_GAP = 3 };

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
    if (!column_find(ROWS_PEERS, wanted->key, &shown, NULL))
        return;
    column_format(&shown, &at, &text);
    line_writer_skip(&line, 2);
    line_writer_cell(&line, TONE_LABEL, wanted->label, label_width + 2, false);
    line_writer_text(&line, dashboard_view(self)->view->tone_of(&shown, peer),
                     text_from(&text).text);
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

void peer_detail_draw_record(const dashboard *self, const mirror_record *record, line_writer *line)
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
    for (int listed = 0; record && listed < MAX_RECORDS; listed++) {
        fixed_text label = text_printf("%s %" PRIu64, record->type->name, record->entry.id);
        line_writer line = scroll_text_line(out);
        line_writer_skip(&line, 2);
        line_writer_cell(&line, TONE_TITLE, label.text,
                         MAX(out->label_width, text_columns(label.text)) + 2, false);
        peer_detail_draw_record(self, record, &line);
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
        void (*format)(buffer *out, double value);
        int height;
    } charts[VALUE_SERIES_PEER_LINES] = {
        {.title = "Round trip", .format = format_ms, .height = 4},
        {.title = "Loss", .format = format_percent, .height = 2},
        {.title = "Traffic in, per second", .format = format_bytes, .height = 2},
        {.title = "Traffic out, per second", .format = format_bytes, .height = 2}};
    for (size_t i = 0; i < COUNT(charts); i++) {
        chart_style style = {.format = charts[i].format,
                             .height = charts[i].height * (out->within.height >= TALL ? 2 : 1),
                             .lower_is_better = true};
        scroll_text_heading(out, "%s", charts[i].title);
        chart_write(out, past, i, style);
    }
}

void peer_detail_write(dashboard *self, const void *row, scroll_text *out)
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
