#include "session/common/pacer.h"

#include "base/util.h"

enum { SIMULATION_HZ = 60, SNAPSHOT_HZ = 30, FASTEST_HZ = 1000 };

uint64_t pacer_due(pacer *self, uint64_t elapsed_ms)
{
    uint64_t reached = MAX(elapsed_ms * self->hz / 1000, self->steps);
    uint64_t due = MIN(reached - self->steps, self->hz);
    self->steps = reached;
    return due;
}

bool pacer_configure(pt_pace *out, const pt_pace *pace, pt_error *error)
{
    if (pace && MAX(pace->simulation_hz, pace->snapshot_hz) > FASTEST_HZ)
        return fail(error, "a rate is at most %d a second", FASTEST_HZ);
    *out = pace ? *pace : (pt_pace){0};
    out->simulation_hz = out->simulation_hz ? out->simulation_hz : SIMULATION_HZ;
    out->snapshot_hz = out->snapshot_hz ? out->snapshot_hz : SNAPSHOT_HZ;
    return true;
}
