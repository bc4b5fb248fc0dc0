/* Simulated latency, jitter and loss for chosen peers of an ENet host.
 *
 * ENet shows only what arrives, so the whole of the trouble falls on incoming datagrams. A delayed
 * one is kept, and injected when it is due. A peer's datagrams keep their order, as they do on most
 * real paths. */
#ifndef NET_ENET_LINK_SIMULATOR_H
#define NET_ENET_LINK_SIMULATOR_H

#include "net/address.h"

typedef struct link_simulator link_simulator;

/* NULL if memory runs out. Destroy it before the host. */
link_simulator *link_simulator_create(ENetHost *host, uint64_t seed);
void link_simulator_destroy(link_simulator *self);
/* It lasts for the peer's present connection. False if memory runs out. */
bool link_simulator_set(link_simulator *self, const ENetPeer *peer,
                        const pt_conditions *conditions);
/* Call it every tick. Each delay is a whole number of ticks, and their mean is what was set. */
void link_simulator_update(link_simulator *self);

#endif
