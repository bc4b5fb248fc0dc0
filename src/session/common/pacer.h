/* Steps at a fixed rate by the clock, however often it is asked. */
#ifndef SESSION_COMMON_PACER_H
#define SESSION_COMMON_PACER_H

#include "peertop/exchange.h"

typedef struct pacer {
    uint32_t hz;
    uint64_t steps; /* taken or given up */
} pacer;

/* How many are due at this time since the start: those of the last second at most. */
uint64_t pacer_due(pacer *self, uint64_t elapsed_ms);
/* When the last step was due. */
double pacer_time_ms(const pacer *self);

/* Fills in the defaults. `pace` may be NULL. */
bool pacer_configure(pt_pace *out, const pt_pace *pace, pt_error *error);

#endif
