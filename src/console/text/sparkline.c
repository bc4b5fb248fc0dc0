#include "console/text/sparkline.h"

#include <math.h>

#include "base/util.h"
#include "os/locale.h"

enum { TOP_LEVEL = 7 };

typedef struct summary {
    double least, most, mean;
} summary;

static summary summarise(const double *values, size_t count)
{
    summary all = {.least = INFINITY, .most = -INFINITY};
    double known = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        all.least = MIN(all.least, values[i]);
        all.most = MAX(all.most, values[i]);
        known++;
        all.mean += values[i] / known - all.mean / known;
    }
    return all;
}

static double furthest_from(double base, const double *values, size_t count)
{
    double found = NAN;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && (isnan(found) || fabs(values[i] - base) > fabs(found - base)))
            found = values[i];
    return found;
}

static int level_of(double value, const summary *all, sparkline_scale scale)
{
    if (value == 0 && all->least == 0)
        return 0;
    double largest = MAX(fabs(all->least), fabs(all->most));
    double least_span = MAX(scale.least_span, scale.least_share * largest);
    /* In halves, because the difference of two doubles can overflow. */
    double half_span = MAX(all->most / 2 - all->least / 2, least_span / 2);
    double share = half_span > 0 ? (value / 2 - all->least / 2) / half_span : 0;
    int lowest = all->least < 0 ? 0 : 1;
    return lowest + (int)lround(share * (TOP_LEVEL - lowest));
}

void sparkline_format(buffer *out, const double *values, size_t count, size_t width,
                      sparkline_scale scale)
{
    static const char *const blocks[TOP_LEVEL + 1] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[TOP_LEVEL + 1] = {"_", ".", ",", "-", "=", "+", "*", "#"};
    const char *const *bars = os_locale_is_utf8() ? blocks : plain;
    summary all = summarise(values, count);
    double base = scale.shows_highest ? all.least : all.mean;
    for (size_t cell = 0; cell < width; cell++) {
        size_t first = cell * count / width, end = (cell + 1) * count / width;
        double value = count ? furthest_from(base, values + first, MAX(end - first, 1)) : NAN;
        buffer_puts(out, isnan(value) ? " " : bars[level_of(value, &all, scale)]);
    }
}
