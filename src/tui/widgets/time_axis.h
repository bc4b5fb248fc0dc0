/* The horizontal axis that the plots on a screen share, and the cursor on it. */
#ifndef TUI_WIDGETS_TIME_AXIS_H
#define TUI_WIDGETS_TIME_AXIS_H

#include "tui/widgets/line_writer.h"

enum { TIME_AXIS_NO_CURSOR = -1 };

typedef struct time_axis {
    int64_t first_ms, column_ms; /* where the first column begins, and how long each is */
    int64_t until_ms;            /* the shown moment, which is in the last column */
    int columns;
    int cursor; /* a column, or TIME_AXIS_NO_CURSOR */
} time_axis;

/* Covers at least `span_ms`. Columns begin at multiples of their length, so that a plot moves left
 * a column at a time and keeps its shape. */
time_axis time_axis_fit(int64_t until_ms, int64_t span_ms, int columns);
/* The column of a time, which is negative or past the last if the time is not on the axis. */
int time_axis_column(const time_axis *self, int64_t time_ms);
/* "21:04:11", or "21:04:10-21:04:15" if the cursor's column is longer than a second or two. */
fixed_text time_axis_cursor_text(const time_axis *self);

/* Both writers start at the first column. The times are written under their ticks on `labels`, or
 * beside them if that has no room. */
void time_axis_draw(const time_axis *self, line_writer rule, line_writer labels);

#endif
