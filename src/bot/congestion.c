#include "bot/congestion.h"

#include <math.h>

#include "base/util.h"
#include "session/player/state.h"

enum { PEAK_FACTOR = 3 };

pt_conditions congestion_at(const congestion *self, uint64_t played_ms)
{
    double thirds = 3 * fmod((double)played_ms / 1000 / self->every_seconds, 1);
    double rise = thirds > 2 ? sin(M_PI * (thirds - 2)) : 0;
    double factor = 1 + (PEAK_FACTOR - 1) * rise * rise;
    return (pt_conditions){.latency_ms = (uint32_t)lround(self->usual.latency_ms * factor),
                           .jitter_ms = (uint32_t)lround(self->usual.jitter_ms * factor),
                           .loss_pct = MIN(self->usual.loss_pct * factor, 100)};
}

void congestion_update(const congestion *self, pt_player *player, uint64_t played_ms)
{
    if (self->every_seconds < 0 || !player->conn)
        return;
    pt_conditions now = congestion_at(self, played_ms);
    link_simulate(player->conn, &now);
}
