#include "game/track/sampler.h"

enum { SHAPE_BURST = 4, SHAPE_PER_SECOND = 1, ALL_BURST = 200, ALL_PER_SECOND = 40 };

/* Packets that agree in all of these are most likely of one kind. */
bool sampler_wants(sampler *self, const packet_in *packet, verdict result, uint64_t now_ms)
{
    uint64_t shape = (uint64_t)packet->size << 24 | packet->channel << 16 | packet->from << 12 |
                     (unsigned)result << 8 | (packet->size ? packet->data[0] : 0U);
    ratelimit *own = &self->shapes[(shape * 0x9e3779b97f4a7c15U >> 32) % COUNT(self->shapes)];
    return ratelimit_take(own, now_ms, SHAPE_BURST, SHAPE_PER_SECOND) &&
           ratelimit_take(&self->all, now_ms, ALL_BURST, ALL_PER_SECOND);
}
