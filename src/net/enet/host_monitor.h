/* What watches an ENet host: the link meter, when each peer was heard, and simulated conditions. */
#ifndef NET_ENET_HOST_MONITOR_H
#define NET_ENET_HOST_MONITOR_H

#include "net/enet/activity.h"
#include "net/enet/link_meter.h"
#include "net/enet/link_simulator.h"

typedef struct host_monitor {
    ENetHost *host;
    activity *activity;
    link_meter *meter;
    link_simulator *impairer;
} host_monitor;

/* NULL if it has a tap or memory runs out. Remove the tap before destroying the host. */
host_monitor *host_monitor_install(ENetHost *host);
void host_monitor_remove(host_monitor *self);
/* Call it every tick. True when the meter has new figures. */
bool host_monitor_update(host_monitor *self, uint64_t now_ms);

#endif
