/* Simulates latency, jitter and loss for chosen peers of an ENet host.
 *
 * ENet lets us intercept only incoming datagrams, so all of the effect is applied to those. A
 * delayed one is stored, and injected when it is due. A peer's datagrams stay in order, as they do
 * on most real paths. */
#ifndef NET_ENET_LINK_SIMULATOR_H
#define NET_ENET_LINK_SIMULATOR_H

#include "net/address.h"

typedef struct link_simulator link_simulator;

/* NULL if memory runs out. Destroy it before the host. */
link_simulator *link_simulator_create(ENetHost *host, uint64_t seed);
void link_simulator_destroy(link_simulator *self);
/* It lasts for the peer's current connection. False if memory runs out. */
bool link_simulator_set(link_simulator *self, const ENetPeer *peer,
                        const pt_conditions *conditions);
/* Call it every tick. Each delay is a whole number of ticks, and their mean is what was set. */
void link_simulator_update(link_simulator *self);

#endif
