#include "tui/chart.h"

#include <math.h>

enum { HEIGHT = 6, STEPS = 8, AXIS_WIDTH = 10, WIDEST_BAR = 3 };

typedef struct chart {
    const float *samples;
    size_t count;
    void (*format)(buffer *out, double value);
    int bar_width;
    double last, mean, best, worst; /* negative if nothing is known */
    double ceiling;
} chart;

/* A round number, for the top of the axis. */
static double round_up(double value)
{
    double unit = pow(10, floor(log10(MAX(value, 1))));
    return ceil(MAX(value, 1) / unit) * unit;
}

static void summarise(chart *self)
{
    double sum = 0, known = 0;
    self->last = self->best = self->worst = PT_UNKNOWN;
    for (size_t i = 0; i < self->count; i++) {
        double sample = self->samples[i];
        if (!isfinite(sample) || sample < 0)
            continue;
        self->last = sample;
        self->best = known > 0 ? MIN(self->best, sample) : sample;
        self->worst = MAX(self->worst, sample);
        sum += sample;
        known++;
    }
    self->mean = known > 0 ? sum / known : PT_UNKNOWN;
    self->ceiling = round_up(self->worst);
}

static const char *bar_part(const chart *self, double sample, int level)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", "_", "_", "_", "=", "=", "=", "#", "#"};
    if (!isfinite(sample) || sample < 0)
        return " ";
    int filled = MAX(1, (int)lround(sample / self->ceiling * HEIGHT * STEPS)) - level * STEPS;
    filled = MAX(0, MIN(filled, STEPS));
    return glyph(blocks[filled], plain[filled]);
}

static void draw_level(const chart *self, int level, pen line)
{
    buffer text = {0};
    if ((level + 1) % (HEIGHT / 2) == 0)
        self->format(&text, self->ceiling * (level + 1) / HEIGHT);
    pen_cell(&line, TONE_TEXT, buffer_text(&text), AXIS_WIDTH - 2, true);
    pen_text(&line, TONE_FAINT, text.size ? glyph(" ┤", " +") : glyph(" │", " |"));
    buffer_truncate(&text, 0);
    for (size_t i = 0; i < self->count; i++)
        for (int copy = 0; copy < self->bar_width; copy++)
            buffer_puts(&text, bar_part(self, self->samples[i], level));
    pen_text(&line, TONE_GRAPH, buffer_text(&text));
    buffer_free(&text);
}

static void draw_time_axis(const chart *self, pen line)
{
    line.end = MIN(line.end, line.x + AXIS_WIDTH + (int)self->count * self->bar_width);
    pen now = pen_split_end(&line, 4);
    pen_skip(&line, AXIS_WIDTH - 1);
    pen_printf(&line, TONE_FAINT, "%s %zu s ago ", glyph("└", "+"), self->count);
    pen_fill(&line, TONE_FAINT, glyph("─", "-"));
    pen_text(&now, TONE_FAINT, " now");
}

static void draw_summary(const chart *self, pen line)
{
    const char *const labels[] = {"last", "mean", "best", "worst"};
    const double values[] = {self->last, self->mean, self->best, self->worst};
    pen_skip(&line, AXIS_WIDTH);
    for (size_t i = 0; i < COUNT(labels); i++) {
        buffer text = {0};
        self->format(&text, values[i]);
        pen_figure(&line, labels[i], TONE_TEXT, buffer_text(&text), 3);
        buffer_free(&text);
    }
}

void chart_write(page *out, const float *samples, size_t count,
                 void (*format)(buffer *out, double value))
{
    int room = MAX(out->within.width - AXIS_WIDTH, 1);
    size_t shown = MIN(count, (size_t)room);
    chart self = {.samples = samples + count - shown,
                  .count = shown,
                  .format = format,
                  .bar_width = MIN(room / (int)MAX(shown, 1), WIDEST_BAR)};
    summarise(&self);
    if (self.last < 0) {
        page_entry(out, "Not measured yet.", TONE_TEXT, "");
        return;
    }
    for (int level = HEIGHT - 1; level >= 0; level--)
        draw_level(&self, level, page_line(out));
    draw_time_axis(&self, page_line(out));
    draw_summary(&self, page_line(out));
}
