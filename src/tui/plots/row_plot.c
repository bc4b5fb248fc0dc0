#include "tui/plots/row_plot.h"

#include <math.h>

#include "tui/plots/unfetched.h"

enum { LABELS_WIDTH = 10, NAME_WIDTH = 5, FIGURE_GAP = 3 };

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double number_at(const value_series *series, const row_plot *wanted, size_t line,
                        size_t moment)
{
    const value_series_line *from = &series->lines[wanted->lines[line]];
    return from->numbers[moment * from->components + wanted->component];
}

static void draw_statistics(const value_series *series, const row_plot *wanted, size_t number,
                            line_writer *line)
{
    double *sorted = xmalloc((series->count + 1) * sizeof *sorted), mean = 0;
    size_t known = 0;
    for (size_t i = 0; i < series->count; i++) {
        sorted[known] = number_at(series, wanted, number, i);
        if (!isnan(sorted[known]))
            known++;
    }
    qsort(sorted, known, sizeof *sorted, ascending);
    for (size_t i = 0; i < known; i++)
        mean += sorted[i] / (double)known;
    if (known > 0) {
        bool ranked = wanted->lower_is_better;
        const char *const labels[] = {"mean", ranked ? "best" : "min", ranked ? "worst" : "max",
                                      "p95"};
        const double values[] = {mean, sorted[0], sorted[known - 1],
                                 sorted[(known * 95 + 99) / 100 - 1]};
        for (size_t i = 0; i < COUNT(labels); i++)
            line_writer_labelled(line, labels[i], TONE_TEXT,
                                 text_number(wanted->style->format, values[i]).text, FIGURE_GAP);
    }
    free(sorted);
}

static void draw_summary(const plot *drawn, const value_series *series, const row_plot *wanted,
                         size_t number, line_writer line)
{
    double reading = plot_reading(drawn, number);
    bool at_cursor = drawn->axis.cursor >= 0;
    line_writer_skip(&line, 2);
    if (wanted->title)
        line_writer_cell(&line, TONE_TITLE, wanted->title, NAME_WIDTH, false);
    if (wanted->names[number]) {
        plot_draw_key(drawn, number, 2, &line);
        line_writer_cell(&line, TONE_TEXT, wanted->names[number], NAME_WIDTH, false);
    }
    line_writer_labelled(&line, at_cursor ? "cursor" : "last", at_cursor ? TONE_KEY : TONE_TEXT,
                         isnan(reading) ? "-" : text_number(wanted->style->format, reading).text,
                         FIGURE_GAP);
    draw_statistics(series, wanted, number, &line);
}

static void write_picture(dashboard *self, const plot *drawn, int rows, scroll_text *out)
{
    int top = out->lines - out->top;
    plot_draw(drawn, out->within, top, rows);
    const span_cache *fetched = &self->playback.past->row;
    unfetched_draw(&drawn->axis, playback_series_missing(self),
                   unfetched_spans_text(self, fetched).text,
                   line_writer_at(out->within, top + (rows - 1) / 2));
    plot_draw_axis(&drawn->axis, out->within, top + rows, false);
    plot_time_add_clickable(self, out->within, top, rows + 1);
    out->lines += rows + 1;
}

void row_plot_write(dashboard *self, const value_series *series, const row_plot *wanted,
                    scroll_text *out)
{
    int64_t first_ms = series->count ? series->times[0] : playback_moment_ms(self);
    time_range missing = playback_series_missing(self);
    int64_t span_ms = self->playback.plots.row_span_ms;
    if (!range_is_empty(missing))
        first_ms = MIN(first_ms, missing.from_ms);
    time_axis axis = plot_time_axis(self, span_ms ? span_ms : plot_time_fitted_span(self, first_ms),
                                    out->within.width - LABELS_WIDTH);
    plot drawn = plot_begin(&axis, wanted->style, wanted->names[1] ? 2 : 1);
    for (size_t i = 0; i < series->count && !series->behind; i++) {
        double values[PLOT_LINES];
        for (size_t line = 0; line < drawn.line_count; line++)
            values[line] = number_at(series, wanted, line, i);
        plot_add(&drawn, series->times[i], values, HISTORY_GAP_MS);
    }
    if (series->behind) { /* in the room that the plot will take */
        scroll_text_entry(out, "Reading the history...", TONE_TEXT, "");
        out->lines += (int)drawn.line_count + wanted->rows;
    } else if (plot_is_empty(&drawn) && !unfetched_shows(missing)) {
        scroll_text_entry(out, "The history has no figure for it.", TONE_TEXT, "");
    } else {
        for (size_t line = 0; line < drawn.line_count; line++)
            draw_summary(&drawn, series, wanted, line, scroll_text_line(out));
        if (!out->plain)
            write_picture(self, &drawn, wanted->rows, out);
    }
    plot_free(&drawn);
}
