/* Shades the part of a plot that has not been fetched, so that it is not taken for a gap. */
#ifndef TUI_PLOTS_UNFETCHED_H
#define TUI_PLOTS_UNFETCHED_H

#include "tui/state/dashboard.h"

/* "fetching 40%", or why a cache is not fetching what it lacks. */
fixed_text unfetched_figures_text(const dashboard *self);
fixed_text unfetched_spans_text(const dashboard *self, const span_cache *cache);
/* Whether a missing time is long enough to show. */
bool unfetched_shows(time_range missing);
/* Draws at the end of a line, where the axis is. False if `missing` is too short to show. */
bool unfetched_draw(const time_axis *axis, time_range missing, const char *text, line_writer line);

#endif
