/* A bar chart of one figure over time, several lines high, with its statistics. */
#ifndef TUI_WIDGETS_CHART_H
#define TUI_WIDGETS_CHART_H

#include "history/value_series.h"
#include "tui/widgets/scroll_text.h"

typedef struct chart_style {
    void (*format)(buffer *out, double value);
    int height;
    bool lower_is_better; /* labels the extremes "best" and "worst" */
} chart_style;

/* Charts line number `line` of the series. */
void chart_write(scroll_text *out, const value_series *series, size_t line, chart_style style);

#endif
