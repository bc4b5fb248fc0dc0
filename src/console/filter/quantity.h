/* Numbers with units, and times, as people write them in a filter. */
#ifndef CONSOLE_FILTER_QUANTITY_H
#define CONSOLE_FILTER_QUANTITY_H

#include "peertop/types.h"

/* What a column's plain numbers count. */
typedef enum unit { UNIT_NONE, UNIT_MS, UNIT_S, UNIT_PERCENT, UNIT_BYTES, UNIT_BYTES_PER_S } unit;

/* By the ending of a name such as input_lag_ms. */
unit unit_of_name(const char *name);
/* "ms, s or min" and the like. */
const char *unit_examples(unit of);
/* Whether a word is a unit of anything. */
bool is_unit_word(const char *word);
/* What follows the number that `text` starts with, after any spaces. NULL if there is no number. */
const char *quantity_suffix(const char *text);

/* Converts "150ms", "4 kB/s", "1 h 30 min" or "1:30:00". False if it has no unit, or one that does
 * not measure the same as `into`. */
bool quantity_parse(const char *text, unit into, double *out);

#define TIME_SPEC_FORMS "21:04, 21:04:11, 2026-03-01 or 2026-03-01T21:04:11Z"

/* A day, a second or a millisecond. Without a zone, it is in local time. */
typedef struct time_spec {
    bool any_day; /* it counts from midnight, not from 1970 */
    int64_t from_ms, until_ms;
} time_spec;

bool time_spec_parse(const char *text, time_spec *out);
/* Negative, 0 or positive, as a time is before it, within it or after it. */
int time_spec_compare(int64_t wall_ms, const time_spec *spec);

#endif
