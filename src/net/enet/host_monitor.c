#include "net/enet/host_monitor.h"

#include <stdlib.h>

tap *tap_install(ENetHost *host)
{
    tap *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (tap){.host = host,
                  .activity = activity_watch(host),
                  .impairer = impairer_create(host, host->randomSeed)};
    if (self->activity && self->impairer)
        self->meter = meter_create(host, self->activity);
    if (self->meter)
        return self;
    tap_remove(self);
    return NULL;
}

void tap_remove(tap *self)
{
    if (!self)
        return;
    meter_destroy(self->meter);
    impairer_destroy(self->impairer);
    activity_destroy(self->activity);
    free(self);
}

bool tap_update(tap *self, uint64_t now_ms)
{
    impairer_update(self->impairer);
    return meter_update(self->meter, now_ms);
}
