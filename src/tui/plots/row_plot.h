/* A plot in a detail: the past of a peer's link or of a record's field, with its statistics. */
#ifndef TUI_PLOTS_ROW_PLOT_H
#define TUI_PLOTS_ROW_PLOT_H

#include "tui/state/dashboard.h"
#include "tui/widgets/plot.h"

typedef struct row_plot {
    const value_style *style;
    size_t lines[PLOT_LINES];      /* of the value_series */
    const char *names[PLOT_LINES]; /* set both for a plot of two lines, or else neither */
    size_t component;              /* of a vector */
    const char *title;             /* optional: starts the statistics of a single line */
    int rows;
    bool lower_is_better; /* labels the extremes "best" and "worst" */
} row_plot;

void row_plot_write(dashboard *self, const value_series *series, const row_plot *wanted,
                    scroll_text *out);

#endif
