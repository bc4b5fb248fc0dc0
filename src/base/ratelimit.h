/* A token bucket: so many at once, then so many a second. Zeroed, it is full. */
#ifndef BASE_RATELIMIT_H
#define BASE_RATELIMIT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ratelimit {
    uint64_t full_at_ms;
} ratelimit;

static inline bool ratelimit_take(ratelimit *self, uint64_t now_ms, unsigned burst,
                                  unsigned per_second)
{
    uint64_t cost_ms = 1000 / per_second;
    uint64_t full_at_ms = (self->full_at_ms > now_ms ? self->full_at_ms : now_ms) + cost_ms;
    if (full_at_ms - now_ms > burst * cost_ms)
        return false;
    self->full_at_ms = full_at_ms;
    return true;
}

#endif
