/* What watches an ENet host: the link meter, when each peer was heard, and simulated conditions. */
#ifndef NET_ENET_HOST_MONITOR_H
#define NET_ENET_HOST_MONITOR_H

#include "net/enet/activity.h"
#include "net/enet/link_meter.h"
#include "net/enet/link_simulator.h"

typedef struct tap {
    ENetHost *host;
    activity *activity;
    meter *meter;
    impairer *impairer;
} tap;

/* NULL if it has a tap or memory runs out. Remove the tap before destroying the host. */
tap *tap_install(ENetHost *host);
void tap_remove(tap *self);
/* Call it every tick. True when the meter has new figures. */
bool tap_update(tap *self, uint64_t now_ms);

#endif
