/* Simulated latency, jitter and loss for chosen peers of an ENet host.
 *
 * ENet shows only what arrives, so the whole of the trouble falls on incoming datagrams. A delayed
 * one is kept; when it is due, the host sends itself a wake-up datagram and swaps the kept one in.
 * A peer's datagrams keep their order, as they do on most real paths. */
#ifndef LINK_IMPAIR_H
#define LINK_IMPAIR_H

#include "link/address.h"

typedef struct impairer impairer;

impairer *impairer_create(ENetHost *host, uint64_t seed);
void impairer_destroy(impairer *self);
/* It lasts for the peer's present connection. False if memory runs out. */
bool impairer_set(impairer *self, const ENetPeer *peer, const pt_conditions *conditions);
/* For each datagram received. False if ENet must not see it; it may have been swapped. */
bool impairer_filter(impairer *self);
/* Call it every tick: the tick sets how exact the delay is. */
void impairer_update(impairer *self);

#endif
