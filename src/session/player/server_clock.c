#include "session/player/server_clock.h"

#include <math.h>

#include "base/util.h"

enum { EAGER_READINGS = 8, EAGER_MS = 100, SETTLED_MS = 1000, JUMP_MS = 250, SLEW_SHARE = 20 };

/* A small error is corrected gradually, so that the clock never runs backwards. */
bool server_clock_update(server_clock *self, uint64_t now_ms)
{
    double most_ms = (double)(now_ms - self->moved_ms) / SLEW_SHARE;
    self->offset_ms += MAX(-most_ms, MIN(most_ms, self->aim_ms - self->offset_ms));
    self->moved_ms = now_ms;
    if (now_ms < self->ask_ms)
        return false;
    self->ask_ms = now_ms + (self->count < EAGER_READINGS ? EAGER_MS : SETTLED_MS);
    return true;
}

/* The fastest round trip spent the least time in queues, so it is the most symmetric. */
void server_clock_add_reading(server_clock *self, uint64_t sent_ms, uint64_t time_ms,
                              uint64_t now_ms)
{
    if (sent_ms > now_ms)
        return;
    struct clock_reading *best = &self->readings[self->count++ % CLOCK_READINGS];
    best->rtt_ms = now_ms - sent_ms;
    best->offset_ms = (double)time_ms + (double)best->rtt_ms / 2 - (double)now_ms;
    for (size_t i = 0; i < MIN(self->count, CLOCK_READINGS); i++)
        if (self->readings[i].rtt_ms < best->rtt_ms)
            best = &self->readings[i];
    self->aim_ms = best->offset_ms;
    if (self->count == 1 || fabs(self->aim_ms - self->offset_ms) > JUMP_MS)
        self->offset_ms = self->aim_ms;
}

double server_clock_read(const server_clock *self, uint64_t now_ms)
{
    return self->count ? MAX((double)now_ms + self->offset_ms, 0) : PT_UNKNOWN;
}
