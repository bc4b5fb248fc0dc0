#include "tui/state/plot_time.h"

#include "tui/state/dashboard.h"

enum { SHORTEST_FITTED_MS = 20000, LONGEST_FITTED_MS = 600000 };

static const int64_t spans_s[] = {30,   60,   120,  300,   600,   1200,
                                  1800, 3600, 7200, 14400, 28800, 86400};

int64_t plot_time_next_span(int64_t span_ms, int step)
{
    for (size_t i = 0; i < COUNT(spans_s); i++) {
        int64_t other_ms = spans_s[step > 0 ? i : COUNT(spans_s) - 1 - i] * 1000;
        if (step > 0 ? other_ms > span_ms : other_ms < span_ms)
            return other_ms;
    }
    return span_ms;
}

int64_t plot_time_fitted_span(const dashboard *self, int64_t first_ms)
{
    int64_t length_ms =
        MAX(SHORTEST_FITTED_MS, MIN(playback_moment_ms(self) - first_ms, LONGEST_FITTED_MS));
    int64_t unit_ms = length_ms <= 120000 ? 10000 : length_ms <= 300000 ? 30000 : 60000;
    return (length_ms + unit_ms - 1) / unit_ms * unit_ms;
}

/* A step stops at the fitted span, which then follows the history again. */
void plot_time_step_span(dashboard *self, int64_t *chosen_ms, int64_t first_ms, int step)
{
    int64_t fitted_ms = plot_time_fitted_span(self, first_ms);
    int64_t from_ms = *chosen_ms ? *chosen_ms : fitted_ms;
    if (step > 0 && from_ms >= playback_moment_ms(self) - first_ms) {
        dashboard_message(self, TONE_TEXT, "The plots already begin where the history does");
        return;
    }
    int64_t span_ms = plot_time_next_span(from_ms, step);
    bool reaches_fitted = (from_ms < fitted_ms && span_ms >= fitted_ms) ||
                          (from_ms > fitted_ms && span_ms <= fitted_ms);
    if (span_ms != from_ms)
        *chosen_ms = reaches_fitted ? 0 : span_ms;
    buffer length = {0};
    format_duration(&length, (uint64_t)(*chosen_ms ? *chosen_ms : fitted_ms));
    dashboard_message(self, TONE_TEXT, "The plots show the last %s", text_from(&length).text);
}

void plot_time_step_row_span(dashboard *self, int step)
{
    const mirror_status *status = &dashboard_shown(self)->status;
    int64_t started_ms = playback_moment_ms(self) - (int64_t)MIN(status->uptime_ms, INT64_MAX / 2);
    plot_time_step_span(self, &self->playback.plots.row_span_ms,
                        MAX(playback_extent(self).from_ms, started_ms), step);
}

time_axis plot_time_axis(dashboard *self, int64_t span_ms, int columns)
{
    plot_time *shown = &self->playback.plots;
    time_axis axis = time_axis_fit(playback_moment_ms(self), span_ms, columns);
    if (shown->cursor_ms)
        axis.cursor = MAX(0, MIN(time_axis_column(&axis, shown->cursor_ms), axis.columns - 1));
    shown->drawn = axis;
    return axis;
}

static void place_cursor(plot_time *self, int column_number)
{
    const time_axis *axis = &self->drawn;
    self->cursor_ms = column_number < axis->columns
                          ? axis->first_ms + MAX(column_number, 0) * axis->column_ms
                          : 0;
}

static void click(dashboard *self, size_t first_x)
{
    place_cursor(&self->playback.plots, self->clicked_x - (int)first_x);
}

void plot_time_add_clickable(dashboard *self, area within, int top, int lines)
{
    for (int i = top; i < top + lines; i++) {
        line_writer line = line_writer_at(within, i);
        line_writer columns = line_writer_split_end(&line, self->playback.plots.drawn.columns);
        dashboard_add_clickable(self, &columns, columns.end, click, (size_t)columns.x);
    }
}

void plot_time_move_cursor(dashboard *self, int step)
{
    plot_time *shown = &self->playback.plots;
    const time_axis *axis = &shown->drawn;
    if (plot_time_has_axis(self))
        place_cursor(shown, axis->cursor < 0 ? axis->columns - 1 : axis->cursor + step);
}

bool plot_time_has_axis(const dashboard *self)
{
    return self->playback.plots.drawn.columns > 0;
}

bool plot_time_has_cursor(const dashboard *self)
{
    return plot_time_has_axis(self) && self->playback.plots.drawn.cursor >= 0;
}

void plot_time_clear(dashboard *self)
{
    plot_time *shown = &self->playback.plots;
    *shown = (plot_time){.span_ms = shown->span_ms,
                         .row_span_ms = dashboard_in_detail(self) ? shown->row_span_ms : 0};
}
