/* A series of values as one line of bars, on a scale that fits them. */
#ifndef CONSOLE_TEXT_SPARKLINE_H
#define CONSOLE_TEXT_SPARKLINE_H

#include "base/buffer.h"

/* The least difference between the lowest bar and the highest, so that noise stays flat. The larger
 * of the two applies. Zeroed, any change fills the height. */
typedef struct sparkline_scale {
    double least_span;  /* in the values' unit */
    double least_share; /* of the largest value; 0.5 suits a rate */
    bool shows_highest; /* for a figure whose dips do not matter, such as a round trip */
} sparkline_scale;

/* Appends exactly `width` characters for the values, oldest first. NAN is unknown, and is left
 * empty. A character that covers several values shows the one furthest from the mean, or the
 * highest, so that no spike is lost. The lowest bar means zero, unless a value is negative. */
void sparkline_format(buffer *out, const double *values, size_t count, size_t width,
                      sparkline_scale scale);

#endif
