/* A line plot of one or two figures over time. It lasts for one frame: begin it, add the samples in
 * order, draw it, and free it. The second line is dotted if it cannot have a colour of its own. */
#ifndef TUI_WIDGETS_PLOT_H
#define TUI_WIDGETS_PLOT_H

#include "tui/widgets/time_axis.h"
#include "tui/widgets/value_scale.h"

enum { PLOT_LINES = 2 };

/* The values during one column of dots. `low` is above `high` if there are none. */
typedef struct plot_bin {
    double low, high;
} plot_bin;

typedef struct plot_line {
    tone style;
    plot_bin *bins;
    double last; /* NAN if the last sample's value was unknown */
    double sum;
    size_t count;
} plot_line;

typedef struct plot {
    time_axis axis;
    const value_style *style;
    plot_line lines[PLOT_LINES];
    size_t line_count;
    double limit; /* if positive, it is drawn as a dashed line once the data comes near it */

    int64_t last_ms, bin_end_ms;
    int bin;
} plot;

plot plot_begin(const time_axis *axis, const value_style *style, size_t line_count);
/* Takes a value for each line; NAN is unknown. A value holds until the next sample, unless that is
 * more than `gap_ms` later. Ignores a time that is off the axis or not later than the last. */
void plot_add(plot *self, int64_t time_ms, const double *values, int64_t gap_ms);
void plot_free(plot *self);

bool plot_is_empty(const plot *self);
/* The value in the cursor's column that is furthest from the line's mean; with no cursor, the last.
 * NAN if there is none. */
double plot_reading(const plot *self, size_t line);
/* Draws `width` columns of a line and a space, as its key in a legend. */
void plot_draw_key(const plot *self, size_t line, int width, line_writer *out);
/* Draws `rows` rows from line `top` of an area, leaving out those that are outside it. The labels
 * take the columns that the time axis leaves. */
void plot_draw(const plot *self, area within, int top, int rows);
/* Draws the time axis on a line of that area, and its labels on the next if `two_lines`. */
void plot_draw_axis(const time_axis *axis, area within, int line, bool two_lines);

#endif
