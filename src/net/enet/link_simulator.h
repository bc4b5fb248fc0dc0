/* Simulated latency, jitter and loss for chosen peers of an ENet host.
 *
 * ENet shows only what arrives, so the whole of the trouble falls on incoming datagrams. A delayed
 * one is kept, and injected when it is due. A peer's datagrams keep their order, as they do on most
 * real paths. */
#ifndef NET_ENET_LINK_SIMULATOR_H
#define NET_ENET_LINK_SIMULATOR_H

#include "net/address.h"

typedef struct impairer impairer;

/* NULL if memory runs out. Destroy it before the host. */
impairer *impairer_create(ENetHost *host, uint64_t seed);
void impairer_destroy(impairer *self);
/* It lasts for the peer's present connection. False if memory runs out. */
bool impairer_set(impairer *self, const ENetPeer *peer, const pt_conditions *conditions);
/* Call it every tick. Each delay is a whole number of ticks, and their mean is what was set. */
void impairer_update(impairer *self);

#endif
