#include "tui/views/peer_detail.h"

#include <inttypes.h>
#include <stdio.h>

#include "console/text/format.h"
#include "tui/state/display.h"
#include "tui/views/detail.h"
#include "tui/widgets/chart.h"

enum { RECORDS_LISTED = 100, TALL = 40, FIELD_GAP = 3 };

/* One of the table's columns, as a label and its value. */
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
    line_writer_text(&line, dashboard_view(self)->view->tone_of(&shown, peer), buffer_text(&text));
    buffer_free(&text);
}

static void write_figures(const dashboard *self, const mirror_peer *peer, scroll_text *out)
{
    enum { LEFT_WIDTH = 30 };
    static const figure figures[][2] = {
        {{"round trip", "rtt"}, {"state", "state"}}, {{"jitter", "jitter"}, {"slot", "slot"}},
        {{"loss", "loss"}, {"sync", "sync"}},        {{"in/s", "in"}, {"transport", "transport"}},
        {{"out/s", "out"}, {"address", "address"}},
    };
    buffer text = {0};
    for (size_t i = 0; i < COUNT(figures); i++) {
        line_writer left = scroll_text_line(out);
        line_writer right =
            line_writer_split_end(&left, MAX(line_writer_room(&left) - LEFT_WIDTH, 0));
        draw_figure(self, peer, &figures[i][0], out->label_width, left);
        draw_figure(self, peer, &figures[i][1], out->label_width, right);
    }
    if (peer->simulated)
        scroll_text_entry(out, "simulated", TONE_WARNING, peer->simulated);
    if (peer->joined_ms) {
        format_clock(&text, peer->joined_ms);
        scroll_text_take_entry(out, "joined", TONE_TEXT, &text);
    }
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
    char label[2 * PT_MAX_NAME];
    buffer text = {0};
    scroll_text_heading(out, record ? "Records that it owns" : "It owns no records");
    for (int listed_so_far = 0; record && listed_so_far < RECORDS_LISTED; listed_so_far++) {
        snprintf(label, sizeof label, "%s %" PRIu64, record->type->name, record->entry.id);
        line_writer line = scroll_text_line(out);
        line_writer_skip(&line, 2);
        line_writer_cell(&line, TONE_TITLE, label, MAX(out->label_width, text_columns(label)) + 2,
                         false);
        peer_detail_draw_record(self, record, &line);
        record = record->next;
    }
    if (record) {
        buffer_printf(&text, "The Records view lists them all with the filter owner=%" PRIu64,
                      peer);
        scroll_text_take_entry(out, "and more", TONE_TEXT, &text);
    }
}

static void write_history(const value_series *past, scroll_text *out)
{
    static const struct {
        const char *title;
        chart_style style;
    } plots[VALUE_SERIES_PEER_LINES] = {{"Round trip", {format_ms, 4, true}},
                                        {"Loss", {format_percent, 2, true}},
                                        {"Traffic in, a second", {format_bytes, 2, true}},
                                        {"Traffic out, a second", {format_bytes, 2, true}}};
    for (size_t i = 0; i < COUNT(plots); i++) {
        chart_style style = plots[i].style;
        style.height *= out->within.height >= TALL ? 2 : 1;
        scroll_text_heading(out, plots[i].title);
        chart_write(out, past, i, style);
    }
}

void peer_detail_write(dashboard *self, const void *row, scroll_text *out)
{
    const mirror_peer *peer = row;
    buffer title = {0};
    scroll_text beside;
    scroll_text *plots = scroll_text_split(out, &beside);
    display_peer(&title, dashboard_shown(self), peer->entry.id);
    buffer_puts(&title, peer->host ? ", the host" : "");
    scroll_text_heading(out, buffer_text(&title));
    buffer_free(&title);
    write_figures(self, peer, out);
    const pt_value *differs = pairs_find(&peer->details, "differs");
    if (plots == out && differs && differs->kind == PT_TEXT) /* the plots push the details down */
        scroll_text_entry(out, "differs", TONE_BAD, differs->as.text);
    write_history(playback_series(self, TABLE_PEERS, peer->entry.id), plots);
    detail_write_pairs(self, "Details", &peer->details, out);
    write_records(self, peer->entry.id, out);
    scroll_text_join(out, plots);
}
