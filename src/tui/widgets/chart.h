/* A bar chart of one figure over time, several lines high, with its statistics. */
#ifndef TUI_WIDGETS_CHART_H
#define TUI_WIDGETS_CHART_H

#include "history/value_series.h"
#include "tui/widgets/scroll_text.h"

typedef struct chart_style {
    void (*format)(buffer *out, double value);
    int height;
    bool lower_is_better; /* its extremes are then the best and the worst */
} chart_style;

void chart_write(scroll_text *out, const value_series *of, size_t line, chart_style style);

#endif
