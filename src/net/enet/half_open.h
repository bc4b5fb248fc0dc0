/* Connections that a caller began and did not complete. ENet would hold each one's slot for half a
 * minute, so a hundred stray datagrams could keep everyone out. */
#ifndef NET_ENET_HALF_OPEN_H
#define NET_ENET_HALF_OPEN_H

#include "net/abandoned.h"
#include "net/enet/activity.h"

typedef struct half_open half_open;

/* From now on a caller who finds the host full takes the slot of the oldest half-open connection.
 * Failing that, if `evict_closing`, it takes that of a silent peer whom we are disconnecting, and
 * there is no event. NULL if memory runs out. Destroy it before the host. */
half_open *half_open_watch(ENetHost *host, const activity *heard, abandoned_conns *tally,
                           bool evict_closing);
void half_open_destroy(half_open *self);
/* Gives up those that have been silent for `timeout_ms`. Call it after servicing the host. */
void half_open_expire(half_open *self, uint32_t timeout_ms);
/* How many there were when half_open_expire() last looked. */
size_t half_open_count(const half_open *self);

#endif
