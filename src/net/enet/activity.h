/* Records when each of an ENet host's peers last sent a datagram. ENet itself counts only
 * acknowledgements, so it times out a lossy link that is still delivering. */
#ifndef NET_ENET_ACTIVITY_H
#define NET_ENET_ACTIVITY_H

#include "net/enet/intercept.h"
#include "net/transport.h"

typedef struct activity activity;

/* NULL if memory runs out. Call intercept_destroy() on it before destroying the host. */
activity *activity_create(ENetHost *host);
/* The time from the peer's last datagram to the host's last service, so call it after servicing. It
 * is 0 for a peer that has sent nothing yet. */
uint32_t activity_silence_ms(const activity *self, const ENetPeer *peer);
bool activity_has_heard(const activity *self, const ENetPeer *peer);
/* Whether a connection that has just ended timed out. ENet reports that as it does a disconnect,
 * but a peer that disconnects was recently sending and acknowledging. */
bool activity_timed_out(const activity *self, const ENetPeer *slot, enet_uint32 connect_id);

#endif
