/* Drops connections that a client started and never completed. ENet would hold the slot of each for
 * 30 seconds, so a hundred stray datagrams could keep everyone out. */
#ifndef NET_ENET_HALF_OPEN_H
#define NET_ENET_HALF_OPEN_H

#include "net/abandoned.h"
#include "net/enet/activity.h"

typedef struct half_open half_open;

/* From now on, a client that finds the host full takes the slot of the oldest half-open connection.
 * If there is none and `evict_closing` is set, it takes the slot of a silent peer that we are
 * disconnecting, with no event. NULL if memory runs out. Call intercept_destroy() on it before
 * destroying the host. */
half_open *half_open_create(ENetHost *host, const activity *heard, abandoned_conns *abandoned,
                            bool evict_closing);
/* Drops those that have been silent for `timeout_ms`. Call it after servicing the host. */
void half_open_expire(half_open *self, uint32_t timeout_ms);
/* How many there were at the last scan by half_open_expire(). */
size_t half_open_count(const half_open *self);

#endif
