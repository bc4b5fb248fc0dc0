#include "tui/plots/session_plots.h"

#include <math.h>

#include "tui/plots/styles.h"
#include "tui/plots/unfetched.h"
#include "tui/widgets/plot.h"
#include "tui/widgets/severity_tone.h"
#include "wire/value_json.h"

enum {
    NARROW_LABELS = 5,
    WIDE_LABELS = 8, /* with units */
    WIDE_PLOT = 48,
    ROOMY_TITLE = 56,
    READING_WIDTH = 6, /* so that a legend keeps still */
    AXIS_LINES = 2,
    LEAST_ROWS = 2
};

typedef struct session_plot {
    const char *title, *short_title;
    const value_style *style;
    const char *names[PLOT_LINES];
    size_t tones[PLOT_LINES]; /* for series_tone() */
    session_figure first;     /* the figure of its first line; a second line has the next */
    int weight;               /* its share of a column's spare rows */
} session_plot;

enum {
    PLOT_RTT,
    PLOT_LOSS,
    PLOT_TRAFFIC,
    PLOT_PLAYERS,
    PLOT_TICK,
    PLOT_CPU,
    PLOT_MEMORY,
    PLOT_COUNT
};

/* clang-format off */
static const session_plot plots[PLOT_COUNT] = {
    [PLOT_RTT] = {.title = "Round trip", .short_title = "RTT", .style = &rtt_style, .weight = 3,
                  .first = FIGURE_WORST_RTT, .names = {"worst", "median"}, .tones = {1, 0}},
    [PLOT_LOSS] = {.title = "Loss", .style = &percent_style, .weight = 1,
                   .first = FIGURE_WORST_LOSS, .names = {"worst", "median"}, .tones = {1, 0}},
    [PLOT_TRAFFIC] = {.title = "Traffic per second", .short_title = "Traffic/s", .weight = 2,
                      .style = &bytes_style, .first = FIGURE_OUT, .names = {"out", "in"},
                      .tones = {3, 5}},
    [PLOT_PLAYERS] = {.title = "Players", .style = &count_style, .weight = 1,
                      .first = FIGURE_PLAYERS},
    [PLOT_TICK] = {.title = "Tick", .style = &tick_style, .weight = 2, .first = FIGURE_TICK},
    [PLOT_CPU] = {.title = "Server CPU", .style = &percent_style, .weight = 1, .first = FIGURE_CPU},
    [PLOT_MEMORY] = {.title = "Server memory", .style = &bytes_style, .weight = 1,
                     .first = FIGURE_MEMORY},
};
/* clang-format on */

static int labels_width(int width)
{
    return width >= WIDE_PLOT ? WIDE_LABELS : NARROW_LABELS;
}

static plot fill_plot(figure_reader series, const time_axis *axis, size_t number)
{
    const session_plot *wanted = &plots[number];
    plot filled = plot_begin(axis, wanted->style, wanted->names[1] ? 2 : 1);
    for (size_t i = 0; i < filled.line_count; i++)
        filled.lines[i].style = series_tone(wanted->tones[i]);
    for (const session_sample *at; (at = figure_reader_next(&series));) {
        const float *figures = &at->figures[wanted->first];
        double values[PLOT_LINES] = {figures[0], figures[filled.line_count - 1]};
        plot_add(&filled, at->time_ms, values, series.gap_ms);
    }
    return filled;
}

static fixed_text reading_text(const plot *drawn, size_t line)
{
    double value = plot_reading(drawn, line);
    return isnan(value) ? text_printf("-") : text_number(drawn->style->format, value);
}

/* The most that the session allows of a plot's figure; 0 or less if that is unknown. */
static double limit_of(const mirror_status *status, size_t number)
{
    return number == PLOT_TICK      ? status->tick_budget_ms
           : number == PLOT_PLAYERS ? (double)status->max_players
                                    : 0;
}

static void draw_title(const plot *drawn, const session_plot *wanted, line_writer line)
{
    bool roomy = line_writer_room(&line) >= ROOMY_TITLE;
    const char *dash = glyph("─", "-");
    line_writer_text(&line, TONE_FAINT, dash);
    line_writer_printf(&line, TONE_TITLE, " %s ",
                       roomy || !wanted->short_title ? wanted->title : wanted->short_title);
    for (size_t i = 0; i < drawn->line_count; i++) {
        fixed_text reading = reading_text(drawn, i);
        int width = text_columns(reading.text);
        line_writer_skip(&line, roomy);
        if (wanted->names[i]) {
            plot_draw_key(drawn, i, roomy ? 2 : 1, &line);
            line_writer_printf(&line, TONE_LABEL, "%s ", wanted->names[i]);
            width = MAX(width, READING_WIDTH);
        }
        line_writer_cell(&line, drawn->axis.cursor < 0 ? TONE_TEXT : TONE_KEY, reading.text, width,
                         false);
        line_writer_skip(&line, 1);
    }
    if (drawn->limit > 0)
        line_writer_labelled(&line, "of", TONE_TEXT,
                             text_number(drawn->style->format, drawn->limit).text, 1);
    line_writer_fill(line, TONE_FAINT, dash);
}

static const char *why_empty(const dashboard *self, size_t number)
{
    const playback *play = &self->playback;
    if (play->reading)
        return "reading the history";
    if (playback_history(self)->count == 0)
        return play->live.too_large ? "too large for history_mib" : "no history yet";
    return number == PLOT_RTT || number == PLOT_LOSS ? "no link was measured" : "not reported";
}

/* Draws a title, and the plot in the rest of the area. */
static void draw_plot(const dashboard *self, figure_reader series, const time_axis *axis,
                      size_t number, area within)
{
    plot drawn = fill_plot(series, axis, number);
    drawn.limit = limit_of(&dashboard_shown(self)->status, number);
    draw_title(&drawn, &plots[number], line_writer_at(area_take_top(&within, 1), 0));
    plot_draw(&drawn, within, 0, within.height);
    fixed_text progress = unfetched_figures_text(self);
    bool is_missing = false;
    for (time_range rest = {axis->first_ms, axis->until_ms}, part;
         !range_is_empty(part = playback_figures_missing(self, rest));
         rest.from_ms = part.to_ms + 1)
        is_missing |= unfetched_draw(axis, part, progress.text,
                                     line_writer_at(within, (within.height - 1) / 2));
    if (plot_is_empty(&drawn) && !is_missing) {
        const char *why = why_empty(self, number);
        line_writer line = line_writer_at(within, (within.height - 1) / 2);
        line_writer_skip(&line, within.width - (axis->columns + text_columns(why)) / 2);
        line_writer_text(&line, TONE_FAINT, why);
    }
    plot_free(&drawn);
}

/* For each column, one more than the highest severity of its events; 0 if it has none. */
static uint8_t *find_events(const dashboard *self, const time_axis *axis)
{
    const mirror_feed *events = &dashboard_shown(self)->events;
    const history *stored = &self->playback.past->stored.blocks;
    uint8_t *marks = xcalloc((size_t)axis->columns, 1);
    const mirror_event *event = mirror_feed_find(events, mirror_feed_first(events));
    int64_t listed_ms = MIN(event ? event->time_ms : INT64_MAX, axis->until_ms);
    /* Of earlier events, the outline has only the times. */
    for (size_t i = 0; i < stored->count && stored->blocks[i].last_ms < listed_ms; i++) {
        int at = time_axis_column(axis, stored->blocks[i].last_ms);
        if (at >= 0 && stored->blocks[i].flags & BLOCK_NEW_EVENT)
            marks[at] = SEVERITY_INFO + 1;
    }
    for (pt_id id = events->last; (event = mirror_feed_find(events, id)); id--) {
        int at = time_axis_column(axis, MIN(event->time_ms, axis->until_ms));
        if (at < 0)
            continue;
        uint8_t mark = (uint8_t)(event_severity(event) + 1);
        marks[at] = MAX(marks[at], mark);
    }
    return marks;
}

static void draw_marks(const uint8_t *marks, int columns, line_writer line)
{
    line_writer axis = line_writer_split_end(&line, columns);
    for (int i = 0; i < columns; i++) {
        severity level = (severity)(marks[i] ? marks[i] - 1 : 0);
        if (marks[i])
            line_writer_text(&axis, severity_tone(level), severity_sign(level));
        else
            line_writer_skip(&axis, 1);
    }
}

/* Stacks the plots from `first` to before `end`. One row has no scale, so in a low stack the least
 * important plots keep only their titles, which still give their values. */
static void draw_stack(const dashboard *self, figure_reader series, const time_axis *axis,
                       size_t first, size_t end, area within)
{
    static const size_t by_importance[PLOT_COUNT] = {PLOT_RTT,  PLOT_TICK,   PLOT_TRAFFIC, PLOT_CPU,
                                                     PLOT_LOSS, PLOT_MEMORY, PLOT_PLAYERS};
    int rows[PLOT_COUNT] = {0}, weights = 0, spare = within.height - (int)(end - first);
    for (const size_t *each = by_importance; each < by_importance + PLOT_COUNT; each++) {
        if (*each >= first && *each < end && spare >= LEAST_ROWS) {
            rows[*each] = LEAST_ROWS;
            spare -= LEAST_ROWS;
            weights += plots[*each].weight;
        }
    }
    for (size_t i = first; i < end; i++) {
        if (rows[i]) {
            int share = (spare * plots[i].weight + weights / 2) / weights;
            rows[i] += share;
            spare -= share;
            weights -= plots[i].weight;
        }
        draw_plot(self, series, axis, i, area_take_top(&within, 1 + rows[i]));
    }
}

void session_plots_draw_all(dashboard *self, area within, int64_t span_ms, bool with_cursor)
{
    const size_t firsts[] = {PLOT_RTT, PLOT_PLAYERS, PLOT_COUNT};
    int width = (within.width - SESSION_PLOTS_GUTTER) / 2, columns = width - labels_width(width);
    if (within.height < SESSION_PLOTS_ALL_LINES || columns < 1)
        return;
    time_axis axis = with_cursor ? plot_time_axis(self, span_ms, columns)
                                 : time_axis_fit(playback_moment_ms(self), span_ms, columns);
    figure_reader series = playback_figures(self, axis.first_ms);
    uint8_t *marks = find_events(self, &axis);
    for (size_t side = 0; side < 2; side++) {
        area stack = within;
        stack.x += side ? within.width - width : 0;
        stack.width = width;
        if (with_cursor)
            plot_time_add_clickable(self, stack, 0, stack.height);
        area times = area_take_bottom(&stack, AXIS_LINES);
        draw_stack(self, series, &axis, firsts[side], firsts[side + 1], stack);
        plot_draw_axis(&axis, times, 0, true);
        draw_marks(marks, columns, line_writer_at(times, 0));
    }
    free(marks);
}

int64_t session_plots_fitted_span(const dashboard *self)
{
    return plot_time_fitted_span(self, playback_figures_first_ms(self));
}

void session_plots_draw_chief(dashboard *self, area within)
{
    enum { TICK_WIDTH = 21, LEGEND_WIDTH = 37 };
    static const size_t chief[] = {PLOT_RTT, PLOT_TRAFFIC, PLOT_TICK};
    int64_t span_ms = session_plots_fitted_span(self);
    int left = within.width >= 2 * LEGEND_WIDTH + TICK_WIDTH + SESSION_PLOTS_GUTTER ? 3
               : within.width >= 2 * LEGEND_WIDTH                                   ? 2
                                                                                    : 1;
    for (size_t i = 0; left > 0 && within.height >= SESSION_PLOTS_CHIEF_LINES; i++, left--) {
        area one = within;
        int even = (within.width - (left - 1) * SESSION_PLOTS_GUTTER) / left;
        one.width = left > 1 ? MAX(even, LEGEND_WIDTH - (int)i) : even;
        within.x += one.width + SESSION_PLOTS_GUTTER;
        within.width -= one.width + SESSION_PLOTS_GUTTER;
        time_axis axis =
            time_axis_fit(playback_moment_ms(self), span_ms, one.width - labels_width(even));
        plot_draw_axis(&axis, area_take_bottom(&one, 1), 0, false);
        draw_plot(self, playback_figures(self, axis.first_ms), &axis, chief[i], one);
    }
}

static json_t *sample_json(const session_sample *sample)
{
    static const char *const keys[FIGURE_COUNT] = {[FIGURE_PLAYERS] = "players",
                                                   [FIGURE_WORST_RTT] = "rtt_worst_ms",
                                                   [FIGURE_MEDIAN_RTT] = "rtt_median_ms",
                                                   [FIGURE_WORST_LOSS] = "loss_worst_pct",
                                                   [FIGURE_MEDIAN_LOSS] = "loss_median_pct",
                                                   [FIGURE_OUT] = "out_bytes_per_s",
                                                   [FIGURE_IN] = "in_bytes_per_s",
                                                   [FIGURE_TICK] = "tick_ms",
                                                   [FIGURE_CPU] = "cpu_pct",
                                                   [FIGURE_MEMORY] = "memory_bytes"};
    json_t *row = xcheck(json_pack("{so}", "time", time_json(sample->time_ms)));
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        double figure = sample->figures[i];
        bool whole = i == FIGURE_PLAYERS || i == FIGURE_MEMORY;
        json_object_set_new(row, keys[i],
                            isnan(figure) ? json_null()
                            : whole       ? json_integer((json_int_t)MIN(figure, 1e18))
                                          : json_real(round(figure * 1000) / 1000));
    }
    return row;
}

json_t *session_plots_export(dashboard *self, const time_axis *axis)
{
    figure_reader series;
    do
        series = playback_figures(self, axis->first_ms);
    while (self->playback.reading);
    json_t *rows = xcheck(json_array());
    for (const session_sample *at; (at = figure_reader_next(&series));) {
        if (at->time_ms < axis->first_ms || at->time_ms > axis->until_ms)
            continue;
        json_t *row = sample_json(at);
        uint32_t step_ms = series.fetched->step_ms;
        if (step_ms) /* such a row is not a moment */
            json_object_set_new(row, "step_ms",
                                series.is_fetched ? json_integer(step_ms) : json_null());
        json_array_append_new(rows, row);
    }
    return rows;
}

void session_plots_copy(dashboard *self, const time_axis *axis, buffer *out)
{
    figure_reader series = playback_figures(self, axis->first_ms);
    buffer_puts(out, time_axis_cursor_text(axis).text);
    for (size_t i = 0; i < PLOT_COUNT; i++) {
        plot read = fill_plot(series, axis, i);
        for (size_t line = 0; line < read.line_count; line++)
            buffer_printf(out, "\t%s%s%s: %s", plots[i].title, plots[i].names[line] ? ", " : "",
                          plots[i].names[line] ? plots[i].names[line] : "",
                          reading_text(&read, line).text);
        plot_free(&read);
    }
}
