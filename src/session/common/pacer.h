/* Counts the steps that are due at a fixed rate, however often it is polled. */
#ifndef SESSION_COMMON_PACER_H
#define SESSION_COMMON_PACER_H

#include "peertop/exchange.h"

typedef struct pacer {
    uint32_t hz;
    uint64_t steps; /* run or skipped so far */
} pacer;

/* Takes the steps due at this time since the start. Any more than a second's worth are skipped. */
uint64_t pacer_due(pacer *self, uint64_t elapsed_ms);

/* Checks and copies `pace`, which may be NULL, with defaults for its zeros. */
bool pacer_configure(pt_pace *out, const pt_pace *pace, pt_error *error);

#endif
