/* The plots of the whole session's figures, for the Overview and Peers. */
#ifndef TUI_PLOTS_SESSION_PLOTS_H
#define TUI_PLOTS_SESSION_PLOTS_H

#include "tui/state/dashboard.h"

enum {
    SESSION_PLOTS_GUTTER = 2,
    SESSION_PLOTS_CHIEF_LINES = 4, /* the fewest that each function below draws in */
    SESSION_PLOTS_ALL_LINES = 10
};

/* Round trip, traffic and, if there is room, tick, side by side. */
void session_plots_draw_chief(dashboard *self, area within);
/* Every plot, in two columns that each have one time axis, with the events marked on it. */
void session_plots_draw_all(dashboard *self, area within, int64_t span_ms, bool with_cursor);
/* The span that fits the session's known past. */
int64_t session_plots_fitted_span(const dashboard *self);

/* The figures on an axis: an object for each moment. */
json_t *session_plots_export(dashboard *self, const time_axis *axis);
/* Appends the cursor's time and readings, with a tab between them. */
void session_plots_copy(dashboard *self, const time_axis *axis, buffer *out);

#endif
