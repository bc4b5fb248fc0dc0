#include "tui/chrome/watch_panel.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "console/table/record_columns.h"
#include "console/text/field_text.h"
#include "console/text/sparkline.h"
#include "tui/plots/unfetched.h"
#include "tui/state/display.h"
#include "tui/state/navigate.h"

enum {
    LEAST_WIDTH = 36,  /* of a column of pins */
    USUAL_WIDTH = 110, /* a screen with room for several of these uses them all */
    GUTTER = 3,
    LEAST_VALUE = 7,
    WIDEST_VALUE = 32,
    WIDEST_SPARKLINE = 60,
    RANGE_WIDTH = 20,
    SAMPLES_PER_BAR = 4
};

typedef struct pin_widths {
    int record, name, value;
} pin_widths;

static fixed_text record_label(const pin *shown)
{
    return text_printf("%s %" PRIu64, shown->type, shown->id);
}

/* The value, or why there is none. */
static fixed_text value_of(const dashboard *self, const pin *shown)
{
    const session_mirror *session = dashboard_shown(self);
    const mirror_record *record = pin_record(shown, session);
    if (record)
        return display_part(self, record, shown->field, shown->axis);
    if (playback_moment_ms(self) < shown->pinned_ms)
        return text_printf("not yet");
    bool may_arrive =
        session->incarnation == shown->incarnation && !(session->synced & TABLE_BIT(TABLE_RECORDS));
    return text_printf("%s", may_arrive ? "-" : "gone");
}

/* Gives a narrow column's room to the value first, so that no number is cut before a label is. */
static pin_widths measure(dashboard *self, int room)
{
    pins *all = &self->pinned;
    pin_widths widths = {0};
    for (const pin *each = all->items; each < all->items + all->count; each++) {
        widths.record = MAX(widths.record, text_columns(record_label(each).text));
        widths.name = MAX(widths.name, text_columns(each->name));
        all->value_width = MAX(all->value_width, text_columns(value_of(self, each).text));
    }
    widths.value = MIN(MAX(all->value_width, LEAST_VALUE), MIN(WIDEST_VALUE, room / 2));
    while (widths.record + widths.name + widths.value + 2 > room && widths.name > 1)
        --*(widths.record > widths.name ? &widths.record : &widths.name);
    return widths;
}

static fixed_text bound_text(double bound, bool whole)
{
    buffer text = {0};
    if (whole && fabs(bound) < 1e9)
        buffer_printf(&text, "%.0f", bound + 0.0); /* the sum turns -0 into 0 */
    else
        format_real_field(&text, bound);
    return text_from(&text);
}

static void draw_range(const double *values, size_t count, line_writer line)
{
    double least = NAN, most = NAN;
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
        whole &= isnan(values[i]) || values[i] == floor(values[i]);
    }
    line_writer_skip(&line, LAYOUT_GAP);
    if (least < most)
        line_writer_printf(&line, TONE_FAINT, "%s to %s", bound_text(least, whole).text,
                           bound_text(most, whole).text);
}

static void shade_unfetched(const dashboard *self, int width, line_writer line)
{
    int64_t until_ms = playback_moment_ms(self);
    time_axis axis = {.first_ms = until_ms - PIN_SPAN_MS,
                      .column_ms = PIN_SPAN_MS / width,
                      .until_ms = until_ms,
                      .columns = width};
    span_cache *fetched = &self->playback.past->moments;
    line.end = MIN(line.end, line.x + width);
    unfetched_draw(&axis,
                   joined_first_missing(&fetched->held, (time_range){axis.first_ms, until_ms}),
                   unfetched_spans_text(self, fetched).text, line);
}

static void draw_sparkline(const dashboard *self, size_t position, size_t number, int width,
                           line_writer *line, line_writer range)
{
    double values[WIDEST_SPARKLINE * SAMPLES_PER_BAR];
    size_t count = (size_t)width * SAMPLES_PER_BAR;
    buffer bars = {0};
    pins_sample(&self->pinned, position, number, playback_moment_ms(self),
                PIN_SPAN_MS / (int64_t)count, values, count);
    sparkline_format(&bars, values, count, (size_t)width, (sparkline_scale){0});
    line_writer unfetched = *line;
    line_writer_text(line, TONE_GRAPH, buffer_text(&bars));
    shade_unfetched(self, width, unfetched);
    draw_range(values, count, range);
    buffer_free(&bars);
}

/* A whole vector has a sparkline for each component. */
static void draw_history(const dashboard *self, size_t position, line_writer line)
{
    int lines = (int)self->pinned.items[position].lines;
    bool has_range = line_writer_room(&line) >= 2 * RANGE_WIDTH;
    int width = MIN(line_writer_room(&line) - (has_range ? RANGE_WIDTH : 0), WIDEST_SPARKLINE);
    line_writer range = line_writer_split_end(&line, line_writer_room(&line) - width);
    if (lines == 1 && width > 0)
        draw_sparkline(self, position, 0, width, &line, range);
    for (int i = 0; lines > 1 && i < lines && (width + 1) / lines > 3; i++) {
        draw_sparkline(self, position, (size_t)i, (width + 1) / lines - 3, &line, (line_writer){0});
        line_writer_printf(&line, TONE_LABEL, " %c", COLUMN_AXES[i]);
        line_writer_skip(&line, 1);
    }
}

/* Shows the record in Records, or unpins one that has gone. */
static void click_pin(dashboard *self, size_t position)
{
    view_state *records = dashboard_view_of(self, ROWS_RECORDS);
    if (!pin_record(&self->pinned.items[position], dashboard_shown(self))) {
        pins_remove(&self->pinned, position);
        return;
    }
    navigate_to_named_view(self, records->name);
    records->selected = self->pinned.items[position].id;
    records->view->on_open(self);
}

static void draw_pin(dashboard *self, size_t position, pin_widths widths, line_writer line)
{
    const pin *shown = &self->pinned.items[position];
    const mirror_record *record = pin_record(shown, dashboard_shown(self));
    dashboard_add_clickable(self, &line, line.end, click_pin, position);
    line_writer_cell(&line, record ? display_type_tone(self, record->type) : TONE_FAINT,
                     record_label(shown).text, widths.record, false);
    line_writer_skip(&line, 1);
    line_writer_cell(&line, TONE_LABEL, shown->name, widths.name, false);
    line_writer_skip(&line, 1);
    if (shown->lines == 0 && record)
        widths.value = MAX(widths.value, text_columns(value_of(self, shown).text));
    line_writer_cell(&line, record ? TONE_TITLE : TONE_WARNING, value_of(self, shown).text,
                     widths.value, true);
    line_writer_skip(&line, LAYOUT_GAP);
    if (!display_hides(self, shown->name))
        draw_history(self, position, line);
    if (record)
        dashboard_watch(self, ROWS_RECORDS, shown->id);
}

static void draw_title(const dashboard *self, size_t hidden, line_writer line)
{
    fixed_text clear = keymap_label(&self->keys, "clear_watch");
    if (*clear.text)
        line_writer_at_end(&line, TONE_FAINT, "%s clears", clear.text);
    line_writer_rule(line, hidden ? text_printf("Watch, last 60 s; no room for %zu", hidden).text
                                  : "Watch, last 60 s");
}

void watch_panel_draw(dashboard *self, area *body)
{
    int count = (int)self->pinned.count, most_rows = MAX(body->height / 3, 1);
    if (count == 0 || body->height < 4)
        return;
    int width = body->width - 2 + GUTTER;
    int columns = MAX((count + most_rows - 1) / most_rows, MIN(width / USUAL_WIDTH, count));
    columns = MAX(1, MIN(columns, width / (LEAST_WIDTH + GUTTER)));
    int rows = MIN((count + columns - 1) / columns, most_rows), shown = MIN(count, rows * columns);
    area panel = area_inset(area_take_bottom(body, rows + 1), 1);
    pin_widths widths = measure(self, width / columns - GUTTER);
    pins_follow(&self->pinned, playback_recent(self, PIN_SPAN_MS), playback_moment_ms(self));
    terminal_dim(self->screen, dashboard_client_state(self) == CLIENT_STALE ||
                                   (self->modal && self->modal->dims_body));
    draw_title(self, (size_t)(count - shown), line_writer_at(panel, 0));
    for (int i = 0; i < shown; i++) {
        line_writer line = line_writer_at(panel, 1 + i % rows);
        line_writer_skip(&line, i / rows * (width / columns));
        line.end = MIN(line.end, line.x + width / columns - GUTTER);
        draw_pin(self, (size_t)i, widths, line);
    }
    terminal_dim(self->screen, false);
}

void watch_panel_toggle(dashboard *self, const mirror_record *record, size_t field, int axis)
{
    pin wanted = pin_of(dashboard_shown(self), record, field, axis, playback_moment_ms(self));
    int position = pins_find(&self->pinned, &wanted);
    dashboard_clear_message(self);
    if (position >= 0)
        pins_remove(&self->pinned, (size_t)position);
    else if (!pins_add(&self->pinned, &wanted))
        dashboard_message(self, TONE_WARNING,
                          "The watch panel holds %d fields; unpin one, or clear it with %s",
                          MAX_PINS, keymap_label(&self->keys, "clear_watch").text);
}

void watch_panel_clear(dashboard *self)
{
    dashboard_message(self, TONE_TEXT,
                      self->pinned.count ? "Cleared the watch panel" : "Nothing is pinned");
    pins_clear(&self->pinned);
}
