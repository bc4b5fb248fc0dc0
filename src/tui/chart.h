/* A bar chart of one figure over time, several lines high. */
#ifndef TUI_CHART_H
#define TUI_CHART_H

#include "tui/page.h"

/* There is one sample a second, oldest first; a negative one is unknown, and leaves a gap. */
void chart_write(page *out, const float *samples, size_t count,
                 void (*format)(buffer *out, double value));

#endif
