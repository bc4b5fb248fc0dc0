#include "tui/widgets/time_axis.h"

#include <stdlib.h>

#include "base/util.h"
#include "os/clock.h"
#include "tui/widgets/canvas.h"

enum { MINUTES_WIDTH = 5, SECONDS_WIDTH = 8, RANGE_FROM_MS = 2000 };

time_axis time_axis_fit(int64_t until_ms, int64_t span_ms, int columns)
{
    time_axis self = {
        .until_ms = until_ms, .columns = MAX(columns, 1), .cursor = TIME_AXIS_NO_CURSOR};
    /* The last column has only begun, so it does not count. */
    int64_t dots = (int64_t)MAX(self.columns - 1, 1) * CANVAS_DOTS_ACROSS;
    self.column_ms = MAX((span_ms + dots - 1) / dots, 1) * CANVAS_DOTS_ACROSS;
    self.first_ms = (until_ms / self.column_ms + 1 - self.columns) * self.column_ms;
    return self;
}

int time_axis_column(const time_axis *self, int64_t time_ms)
{
    if (time_ms < self->first_ms)
        return -1;
    return (int)MIN((time_ms - self->first_ms) / self->column_ms, self->columns);
}

fixed_text time_axis_cursor_text(const time_axis *self)
{
    int64_t from_ms = self->first_ms + self->cursor * self->column_ms;
    int64_t until_ms = MIN(from_ms + self->column_ms - 1, self->until_ms);
    if (self->column_ms < RANGE_FROM_MS)
        return text_clock(until_ms);
    return text_printf("%s-%s", text_clock(from_ms).text, text_clock(until_ms).text);
}

static int label_width(int64_t step_ms)
{
    return step_ms < 60000 ? SECONDS_WIDTH : MINUTES_WIDTH;
}

static int64_t tick_step_ms(const time_axis *self)
{
    static const int64_t seconds[] = {5,   10,  15,   30,   60,   120,   300,
                                      600, 900, 1800, 3600, 7200, 21600, 43200};
    size_t i = 0;
    int gap = self->columns > 60 ? 9 : 3;
    while (i + 1 < COUNT(seconds) &&
           seconds[i] * 1000 / self->column_ms < label_width(seconds[i] * 1000) + gap)
        i++;
    return seconds[i] * 1000;
}

static void put_at(line_writer line, int offset, tone style, const char *text)
{
    line_writer_skip(&line, offset);
    line_writer_text(&line, style, text);
}

void time_axis_draw(const time_axis *self, line_writer rule, line_writer labels)
{
    bool beside = line_writer_room(&labels) == 0, has_cursor = self->cursor >= 0;
    fixed_text cursor = has_cursor ? time_axis_cursor_text(self) : (fixed_text){""};
    int cursor_width = text_columns(cursor.text);
    int cursor_at = MAX(0, MIN(self->cursor - cursor_width / 2, self->columns - cursor_width));
    int64_t step_ms = tick_step_ms(self);
    int64_t local_ms = self->first_ms + os_utc_offset(self->until_ms / 1000) * 1000;
    int width = label_width(step_ms);
    /* How far a label at either end may move inwards without touching the next. */
    int64_t slack = step_ms / self->column_ms - width - 1;
    line_writer_fill(rule, TONE_FAINT, glyph("─", "-"));
    for (int64_t tick_ms = self->first_ms + (step_ms - local_ms % step_ms) % step_ms;
         tick_ms <= self->until_ms; tick_ms += step_ms) {
        int column = time_axis_column(self, tick_ms);
        int at = beside ? column + 1 : MAX(0, MIN(column - width / 2, self->columns - width));
        bool hidden = has_cursor && at + width >= cursor_at && at <= cursor_at + cursor_width;
        hidden |= !beside && abs(at - (column - width / 2)) > slack;
        put_at(rule, column, TONE_FAINT, glyph("┬", "|")); /* + marks a good event */
        if (!hidden && at + width <= self->columns)
            put_at(beside ? rule : labels, at, TONE_FAINT,
                   text_printf("%.*s", width, text_clock(tick_ms).text).text);
    }
    if (!has_cursor)
        return;
    put_at(rule, self->cursor, TONE_KEY, glyph("┴", "^"));
    put_at(beside ? rule : labels, cursor_at, TONE_KEY, cursor.text);
}
