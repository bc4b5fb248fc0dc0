/* The last minute of one row of traffic, for the lines that the Traffic view's table leaves. */
#ifndef TUI_PLOTS_TRAFFIC_PLOT_H
#define TUI_PLOTS_TRAFFIC_PLOT_H

#include "tui/widgets/line_writer.h"

enum { TRAFFIC_PLOT_LEAST_LINES = 7 };

void traffic_plot_draw(const session_mirror *session, const mirror_traffic *row, area within);

#endif
