/* The values that one peer or one record has had, read out of a history. */
#ifndef HISTORY_VALUE_SERIES_H
#define HISTORY_VALUE_SERIES_H

#include "history/history.h"

enum { TRACE_SPAN_MS = 600000, TRACE_CHANGES = 100 };

/* A record has a line for each field, and a peer has these. */
enum { TRACE_RTT, TRACE_LOSS, TRACE_IN, TRACE_OUT, TRACE_PEER_LINES };

typedef struct trace_change {
    int64_t time_ms;
    pt_value value;
} trace_change;

typedef struct trace_line {
    double *numbers;       /* one for each moment; NAN where it was unknown, or no number */
    trace_change *changes; /* a record's latest, oldest first */
    size_t change_count;
} trace_line;

/* Zeroed, it is empty. */
typedef struct trace {
    admin_table which;
    pt_id id;
    uint64_t incarnation;
    int64_t *times; /* of the moments at which the row was there */
    size_t count;
    trace_line lines[PT_MAX_FIELDS];
    size_t line_count;
    playhead reader;
} trace;

/* Makes it hold the TRACE_SPAN_MS up to a time, for a row of the mirror `shown`. Going on from
 * where it is costs little. The trace must stay where it is. */
void trace_follow(trace *self, const history *past, const model *shown, admin_table which, pt_id id,
                  int64_t until_ms);
void trace_free(trace *self);

#endif
