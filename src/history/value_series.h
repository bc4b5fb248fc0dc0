/* The values that one peer or one record has had, read out of a history. */
#ifndef HISTORY_VALUE_SERIES_H
#define HISTORY_VALUE_SERIES_H

#include "history/history.h"

enum { VALUE_SERIES_SPAN_MS = 600000, VALUE_SERIES_CHANGES = 100 };

/* A record has a line for each field, and a peer has these. */
enum {
    VALUE_SERIES_RTT,
    VALUE_SERIES_LOSS,
    VALUE_SERIES_IN,
    VALUE_SERIES_OUT,
    VALUE_SERIES_PEER_LINES
};

typedef struct value_series_change {
    int64_t time_ms;
    pt_value value;
} value_series_change;

typedef struct value_series_line {
    double *numbers;              /* `components` for each moment; NAN if unknown or not a number */
    size_t components;            /* of a vector; otherwise 1 */
    value_series_change *changes; /* a field's latest changes, oldest first */
    size_t change_count;
} value_series_line;

/* Zeroed, it is empty. */
typedef struct value_series {
    int64_t span_ms; /* set it to read other than VALUE_SERIES_SPAN_MS */
    admin_table which;
    pt_id id;
    uint64_t incarnation;
    char type[PT_MAX_NAME + 1]; /* of a record */
    int64_t *times;             /* of the moments at which the row existed */
    size_t count;
    value_series_line lines[PT_MAX_FIELDS];
    size_t line_count;
    bool behind; /* the budget ran out before `until_ms` */

    playhead reader;
    int64_t history_first_ms, read_span_ms; /* when reading began */
    size_t bytes_read;
} value_series;

/* Fills the series with its span before `until_ms`, for a row of the mirror
 * `shown`. A later time for the same row reads only the new moments. It stops at the end of the
 * moment in which it has read `budget` bytes; call it again while it is `behind`. `self` must not
 * move. If memory runs out, it empties the series and returns false. */
bool value_series_follow(value_series *self, const history *past, const session_mirror *shown,
                         admin_table which, pt_id id, int64_t until_ms, size_t budget);
void value_series_free(value_series *self);

#endif
