#include "tui/widgets/value_scale.h"

#include <math.h>
#include <string.h>

#include "base/util.h"
#include "tui/widgets/canvas.h"

enum { DOTS_BELOW_LABEL = 1 }; /* so that a labelled value is level with its tick */
#define LARGEST 1e300          /* leaves room to compute with it */
#define SMALLEST_SPAN 1e-300

static double bounded(double value)
{
    return MAX(-LARGEST, MIN(value, LARGEST));
}

/* The smallest round step that fits, with a label every `rows_per_step` rows. */
static value_scale fit_step(double least, double most, int rows, int rows_per_step, bool whole)
{
    static const int round_steps[] = {1, 2, 3, 4, 5};
    value_scale self = {.rows = rows, .rows_per_step = rows_per_step};
    double steps = (double)(self.rows * CANVAS_DOTS_DOWN - 1 - DOTS_BELOW_LABEL) /
                   (self.rows_per_step * CANVAS_DOTS_DOWN);
    double power = floor(log10((most - least) / steps));
    power = whole ? MAX(power, 0) : power;
    for (size_t i = 0;; i++) {
        size_t decades = i / COUNT(round_steps);
        int digit = round_steps[i % COUNT(round_steps)];
        self.step = digit * pow(10, power + (double)decades);
        self.low = floor(least / self.step) * self.step;
        bool is_round = self.low == 0 || 10 % digit == 0; /* 0, 30, 60 is; 27, 30, 33 is not */
        /* A single row cannot reach from a negative label past zero, so the search has an end. */
        if ((is_round && self.low + steps * self.step >= most) || decades > 1)
            return self;
    }
}

value_scale value_scale_fit(const value_style *style, double least, double most, int rows)
{
    least = bounded(least);
    most = bounded(most);
    double span = MAX(style->least_span, style->least_share * MAX(fabs(least), fabs(most)));
    if (most - least < SMALLEST_SPAN && span < SMALLEST_SPAN)
        span = 1;
    if (span > most - least) { /* centre the data, but do not cross zero for that */
        double spare = (span - (most - least)) / 2;
        least = least >= 0 ? MAX(least - spare, 0) : least - spare;
        most = least + span;
    }
    if (least > 0 && least < most / 3) /* zero costs little room, and never moves */
        least = 0;
    int closest = rows <= 4 ? 1 : rows <= 16 ? 2 : 3; /* of the labels, in rows */
    value_scale best = fit_step(least, most, MAX(rows, 1), closest, style->whole);
    for (int apart = closest + 1; apart <= closest + 2 && apart < rows; apart++) {
        value_scale other = fit_step(least, most, rows, apart, style->whole);
        if (other.step * best.rows_per_step < best.step * apart)
            best = other;
    }
    return best;
}

int value_scale_dot(const value_scale *self, double value)
{
    int dots = self->rows * CANVAS_DOTS_DOWN;
    double above =
        (bounded(value) - self->low) / self->step * self->rows_per_step * CANVAS_DOTS_DOWN;
    return dots - 1 - DOTS_BELOW_LABEL - (int)lround(MAX(-dots, MIN(above, dots)));
}

void value_scale_label(const value_scale *self, int row, const char *unit, buffer *out)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    int above = self->rows - 1 - row;
    if (above % self->rows_per_step != 0)
        return;
    int steps = above / self->rows_per_step;
    double value = (round(self->low / self->step) + steps) * self->step + 0.0;
    bool has_prefix = !*unit || strcmp(unit, "B") == 0;
    size_t prefix = 0;
    /* A prefix may bring one decimal, so 4100 is 4.1k but 4096 stays. */
    for (double step = self->step;
         has_prefix && fabs(value) >= 1000 && fabs(value) < 1e21 && step > 99; prefix++) {
        value /= 1000;
        step /= 1000;
    }
    buffer_printf(out, "%.9g%s%s%s", value, *unit && *unit != '%' ? " " : "", prefixes[prefix],
                  unit);
}
