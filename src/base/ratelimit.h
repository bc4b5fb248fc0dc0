/* A token bucket. It stores only the time at which it is full again, so a zeroed one is full. */
#ifndef BASE_RATELIMIT_H
#define BASE_RATELIMIT_H

#include "base/util.h"

typedef struct ratelimit {
    uint64_t full_at_ms;
} ratelimit;

/* The bucket holds `burst` tokens, and regains one every `period_ms`. */
typedef struct ratelimit_rule {
    uint64_t burst, period_ms;
} ratelimit_rule;

/* The time until there is a token; 0 if there is one now. */
static inline uint64_t ratelimit_wait_ms(ratelimit self, ratelimit_rule rule, uint64_t now_ms)
{
    return self.full_at_ms - MIN(self.full_at_ms, now_ms + (rule.burst - 1) * rule.period_ms);
}

/* Removes a token, going into debt if there is none. */
static inline void ratelimit_spend(ratelimit *self, ratelimit_rule rule, uint64_t now_ms)
{
    self->full_at_ms = MAX(self->full_at_ms, now_ms) + rule.period_ms;
}

/* Removes a token, or returns false if there is none. */
static inline bool ratelimit_take(ratelimit *self, ratelimit_rule rule, uint64_t now_ms)
{
    if (ratelimit_wait_ms(*self, rule, now_ms) > 0)
        return false;
    ratelimit_spend(self, rule, now_ms);
    return true;
}

static inline void ratelimit_refund(ratelimit *self, ratelimit_rule rule)
{
    self->full_at_ms -= MIN(self->full_at_ms, rule.period_ms);
}

#endif
