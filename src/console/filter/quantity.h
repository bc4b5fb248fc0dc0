/* Parses the numbers with units, and the times, that people write in a filter. */
#ifndef CONSOLE_FILTER_QUANTITY_H
#define CONSOLE_FILTER_QUANTITY_H

#include "console/table/column.h"

/* The unit that a name's suffix implies, as in input_lag_ms. */
unit unit_of_name(const char *name);
/* Spellings to list in an error, such as "ms, s or min". */
const char *unit_examples(unit of);
/* Whether the word is any known unit. */
bool is_unit_word(const char *word);
/* What follows the number that `text` starts with, after any spaces. NULL if there is no number. */
const char *quantity_suffix(const char *text);

/* Converts "150ms", "4 kB/s", "1 h 30 min" or "1:30:00" to the unit `into`. False if the text has
 * no unit, or an incompatible one. */
bool quantity_parse(const char *text, unit into, double *out);

#define TIME_RANGE_FORMS "21:04, 21:04:11, 2026-03-01 or 2026-03-01T21:04:11Z"

/* The day, second or millisecond that a typed time covers. Without a zone, it is local time. */
typedef struct time_range {
    bool any_day; /* no date was given, so the range counts from midnight */
    int64_t from_ms, until_ms;
} time_range;

bool time_range_parse(const char *text, time_range *out);
/* Returns negative, 0 or positive if the time is before, within or after the range. */
int time_range_compare(int64_t wall_ms, const time_range *range);

#endif
