/* Shades the part of a plot that has not been fetched, so that it is not taken for a gap. */
#ifndef TUI_PLOTS_UNFETCHED_H
#define TUI_PLOTS_UNFETCHED_H

#include "tui/state/dashboard.h"

/* "fetching 40%" while `running`, which may be NULL; otherwise why not. */
fixed_text unfetched_text(const dashboard *self, const history_fetch *running, bool is_full);
/* Draws at the end of a line, where the axis is. False if `missing` is too short to show. */
bool unfetched_draw(const time_axis *axis, time_range missing, const char *text, line_writer line);

#endif
