/* Keeps the forwarder on the server's current address, and reports the server's state to admins. */
#ifndef GATEWAY_UPSTREAM_H
#define GATEWAY_UPSTREAM_H

#include "gateway/proxy/forwarder.h"
#include "gateway/resolver.h"
#include "os/log.h"
#include "peertop/agent.h"

/* Set the first four members, and zero the rest. */
typedef struct upstream_status {
    resolver *names;
    forwarder *network;
    pt_agent *agent;
    log_sink log;
    ENetAddress address;
    bool lookup_failing, down;
} upstream_status;

/* Call it every tick, outside the forwarder's handlers. */
void upstream_update(upstream_status *self, uint64_t now_ms);
void upstream_set_down(upstream_status *self, bool down);

#endif
