/* The span of time that the plots show, and the cursor that reads their values. */
#ifndef TUI_STATE_PLOT_TIME_H
#define TUI_STATE_PLOT_TIME_H

#include "tui/widgets/time_axis.h"

typedef struct dashboard dashboard;

/* Zeroed, there is no cursor and the span fits the history. */
typedef struct plot_time {
    int64_t cursor_ms;
    int64_t span_ms;     /* of the Overview, if the user chose one */
    int64_t row_span_ms; /* the same, of a detail's plots */
    time_axis drawn;     /* in the last frame; it has no columns if that had no cursor to move */
} plot_time;

/* The shortest round span, up to ten minutes, from `first_ms` to the shown moment. */
int64_t plot_time_fitted_span(const dashboard *self, int64_t first_ms);
/* Makes a chosen span, which is 0 while it is fitted, longer (1) or shorter (-1), and says so. The
 * plots have nothing before `first_ms`. */
void plot_time_step_span(dashboard *self, int64_t *chosen_ms, int64_t first_ms, int step);
/* The same for the plots of a peer's detail, or of a field's history. */
void plot_time_step_row_span(dashboard *self, int step);
/* The next round span that is longer (1) or shorter (-1), or `span_ms` if there is none. */
int64_t plot_time_next_span(int64_t span_ms, int step);

/* Call while drawing: an axis that ends at the shown moment, and that the cursor moves on. */
time_axis plot_time_axis(dashboard *self, int64_t span_ms, int columns);
/* Call while drawing: a click on the end of these lines, where that axis is, sets the cursor. */
void plot_time_add_clickable(dashboard *self, area within, int top, int lines);
/* The cursor appears at the right end, and goes when it is moved past that end. */
void plot_time_move_cursor(dashboard *self, int step);
/* Whether the screen has a plot that takes the cursor. */
bool plot_time_has_axis(const dashboard *self);
bool plot_time_has_cursor(const dashboard *self);
/* Removes the cursor, and forgets the axis until it is drawn again. */
void plot_time_clear(dashboard *self);

#endif
