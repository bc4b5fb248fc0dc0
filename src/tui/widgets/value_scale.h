/* The vertical scale of a plot: round values, evenly spaced, that fit the data. */
#ifndef TUI_WIDGETS_VALUE_SCALE_H
#define TUI_WIDGETS_VALUE_SCALE_H

#include "base/buffer.h"

/* What is known about a figure before its values are. */
typedef struct value_style {
    void (*format)(buffer *out, double value); /* for a reading */
    const char *unit;                          /* for the labels: "ms", "%", "B" or "" */
    /* The scale covers at least this much, and this share of the largest value, so that noise does
     * not fill the plot. */
    double least_span, least_share;
    bool whole; /* a count, whose labels have no fractions */
} value_style;

typedef struct value_scale {
    double low, step; /* the value of the bottom row's label, and from one label to the next */
    int rows, rows_per_step;
} value_scale;

value_scale value_scale_fit(const value_style *style, double least, double most, int rows);
/* The dot that shows a value, counted from the top; outside the rows if the value is. */
int value_scale_dot(const value_scale *self, double value);
/* Appends the label of a row, counted from the top, if it has one: "120 kB", or "120k" if `unit` is
 * empty. */
void value_scale_label(const value_scale *self, int row, const char *unit, buffer *out);

#endif
