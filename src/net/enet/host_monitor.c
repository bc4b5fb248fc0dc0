#include "net/enet/host_monitor.h"

#include <stdlib.h>

host_monitor *host_monitor_install(ENetHost *host)
{
    host_monitor *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (host_monitor){.host = host,
                           .activity = activity_create(host),
                           .simulator = link_simulator_create(host, host->randomSeed)};
    if (self->activity && self->simulator)
        self->meter = link_meter_create(host, self->activity);
    if (self->meter)
        return self;
    host_monitor_remove(self);
    return NULL;
}

void host_monitor_remove(host_monitor *self)
{
    if (!self)
        return;
    link_meter_destroy(self->meter);
    link_simulator_destroy(self->simulator);
    intercept_destroy(self->activity);
    free(self);
}

bool host_monitor_update(host_monitor *self, uint64_t now_ms)
{
    link_simulator_update(self->simulator);
    return link_meter_update(self->meter, now_ms);
}
