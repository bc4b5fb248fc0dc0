#include "tui/widgets/chart.h"

#include <math.h>
#include <stdlib.h>

#include "app/xalloc.h"

enum { STEPS = 8, AXIS_WIDTH = 10, SHORTEST_MS = 30000 };

typedef struct chart {
    const int64_t *times;
    const double *samples;
    size_t count;
    chart_style style;
    double last, mean, least, most, p95;
    double floor, ceiling;
    int64_t first_ms, length_ms;
    int width;
} chart;

static double round_up_for_axis(double value)
{
    double unit = pow(10, floor(log10(value)));
    unit /= value < 4 * unit ? 2 : 1;
    return value > 0 ? ceil(value / unit) * unit : 0;
}

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Computes the statistics and the axis range. Returns false if every sample is NAN. */
static bool summarise(chart *self)
{
    double *sorted = xmalloc((self->count + 1) * sizeof *sorted);
    size_t known = 0;
    for (size_t i = 0; i < self->count; i++)
        if (!isnan(self->samples[i]))
            self->last = sorted[known++] = self->samples[i];
    qsort(sorted, known, sizeof *sorted, ascending);
    for (size_t i = 0; i < known; i++)
        self->mean += sorted[i] / (double)known;
    if (known > 0) {
        self->least = sorted[0];
        self->most = sorted[known - 1];
        self->p95 = sorted[(known * 95 + 99) / 100 - 1];
        self->floor = 0 - round_up_for_axis(-self->least);
        self->ceiling = self->most > 0 || self->floor < 0 ? round_up_for_axis(self->most) : 1;
    }
    free(sorted);
    return known > 0;
}

static int column_at(const chart *self, int64_t time_ms)
{
    return (int)((time_ms - self->first_ms) * (self->width - 1) / self->length_ms);
}

/* A column that covers several samples shows the most extreme, so that a spike is not lost. */
static bool is_more_extreme(const chart *self, double sample, double current)
{
    return isnan(current) ||
           (self->style.lower_is_better ? sample > current
                                        : fabs(sample - self->mean) > fabs(current - self->mean));
}

static double *fill_columns(const chart *self)
{
    double *columns = xmalloc((size_t)self->width * sizeof *columns);
    for (int i = 0; i < self->width; i++)
        columns[i] = NAN;
    for (size_t i = 0; i < self->count; i++) {
        int at = column_at(self, self->times[i]);
        bool lasts = i + 1 < self->count && self->times[i + 1] - self->times[i] <= HISTORY_GAP_MS;
        for (int end = MAX(lasts ? column_at(self, self->times[i + 1]) : 0, at + 1); at < end; at++)
            if (is_more_extreme(self, self->samples[i], columns[at]))
                columns[at] = self->samples[i];
    }
    return columns;
}

static const char *bar_part(const chart *self, double sample, int level)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", "_", "_", "_", "=", "=", "=", "#", "#"};
    double share = (sample - self->floor) / (self->ceiling - self->floor);
    if (!isfinite(share))
        return " ";
    int filled = MAX(1, (int)lround(share * self->style.height * STEPS)) - level * STEPS;
    filled = MAX(0, MIN(filled, STEPS));
    return glyph(blocks[filled], plain[filled]);
}

static void draw_level(const chart *self, const double *columns, int level, line_writer line)
{
    buffer text = {0};
    if (level == 0 || level == self->style.height - 1)
        self->style.format(&text, level ? self->ceiling : self->floor);
    line_writer_cell(&line, TONE_TEXT, buffer_text(&text), AXIS_WIDTH - 2, true);
    line_writer_text(&line, TONE_FAINT, text.size ? glyph(" ┤", " +") : glyph(" │", " |"));
    buffer_truncate(&text, 0);
    for (int i = 0; i < self->width; i++)
        buffer_puts(&text, bar_part(self, columns[i], level));
    line_writer_text(&line, TONE_GRAPH, buffer_text(&text));
    buffer_free(&text);
}

static void draw_time_axis(const chart *self, line_writer line)
{
    fixed_text last = text_clock(self->first_ms + self->length_ms);
    line_writer end = line_writer_split_end(&line, text_columns(last.text) + 1);
    line_writer_skip(&line, AXIS_WIDTH - 1);
    line_writer_printf(&line, TONE_FAINT, "%s %s ", glyph("└", "+"),
                       text_clock(self->first_ms).text);
    line_writer_fill(line, TONE_FAINT, glyph("─", "-"));
    line_writer_printf(&end, TONE_FAINT, " %s", last.text);
}

static void draw_summary(const chart *self, line_writer line)
{
    bool ranked = self->style.lower_is_better;
    const char *const labels[] = {"last", "mean", ranked ? "best" : "min", ranked ? "worst" : "max",
                                  "p95"};
    const double values[] = {self->last, self->mean, self->least, self->most, self->p95};
    line_writer_skip(&line, 2);
    for (size_t i = 0; i < COUNT(labels); i++)
        line_writer_labelled(&line, labels[i], TONE_TEXT,
                             text_number(self->style.format, values[i]).text, 3);
}

void chart_write(scroll_text *out, const value_series *series, size_t line, chart_style style)
{
    chart self = {.times = series->times,
                  .samples = series->lines[line].numbers,
                  .count = series->count,
                  .style = style,
                  .width = MAX(out->within.width - AXIS_WIDTH, 1)};
    if (!summarise(&self)) {
        scroll_text_entry(out, "The history has no figure for it.", TONE_TEXT, "");
        return;
    }
    self.length_ms = MAX(series->times[series->count - 1] - series->times[0], SHORTEST_MS);
    self.first_ms = series->times[series->count - 1] - self.length_ms;
    double *columns = fill_columns(&self);
    draw_summary(&self, scroll_text_line(out));
    for (int level = style.height - 1; level >= 0; level--)
        draw_level(&self, columns, level, scroll_text_line(out));
    draw_time_axis(&self, scroll_text_line(out));
    free(columns);
}
