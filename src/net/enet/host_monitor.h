/* Bundles the interceptors on an ENet host: activity, the link meter and the link simulator. */
#ifndef NET_ENET_HOST_MONITOR_H
#define NET_ENET_HOST_MONITOR_H

#include "net/enet/activity.h"
#include "net/enet/link_meter.h"
#include "net/enet/link_simulator.h"

typedef struct host_monitor {
    ENetHost *host;
    activity *activity;
    link_meter *meter;
    link_simulator *simulator;
} host_monitor;

/* NULL if the host already has one or memory runs out. Remove it before destroying the host. */
host_monitor *host_monitor_install(ENetHost *host);
void host_monitor_remove(host_monitor *self);
/* Call it every tick. True when the meter has new figures. */
bool host_monitor_update(host_monitor *self, uint64_t now_ms);

#endif
