#include "game/track/sampler.h"

static const ratelimit_rule kind_rate = {.burst = 4, .period_ms = 1000};
static const ratelimit_rule total_rate = {.burst = 200, .period_ms = 25};
/* Its burst leaves room among the 512 packets that the agent keeps. */
static const ratelimit_rule asked_rate = {.burst = 300, .period_ms = 1};

/* Packets that agree in all of these are most likely of one kind. */
bool sampler_wants(sampler *self, const packet_in *packet, decode_result result, uint64_t now_ms)
{
    uint64_t kind = (uint64_t)packet->size << 24 | packet->channel << 16 | packet->from << 12 |
                    (unsigned)result << 8 | (packet->size ? packet->data[0] : 0U);
    ratelimit *own = &self->kinds[(kind * 0x9e3779b97f4a7c15U >> 32) % COUNT(self->kinds)];
    if (!ratelimit_take(own, kind_rate, now_ms))
        return false;
    return ratelimit_take(&self->all, total_rate, now_ms);
}

bool sampler_can_spare(sampler *self, uint64_t now_ms)
{
    return ratelimit_take(&self->asked_for, asked_rate, now_ms);
}
