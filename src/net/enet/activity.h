/* When each of an ENet host's peers was last heard. ENet itself notes only acknowledgements, so it
 * gives up on a lossy link that is still delivering. */
#ifndef NET_ENET_ACTIVITY_H
#define NET_ENET_ACTIVITY_H

#include "net/address.h"
#include "net/transport.h"

typedef struct activity activity;

/* NULL if memory runs out. Destroy it before the host. */
activity *activity_watch(ENetHost *host);
void activity_destroy(activity *self);
/* From the peer's last datagram to the host's last service, so ask after servicing. It is 0 for a
 * peer that has not been heard at all, as while a call that we placed is unanswered. */
uint32_t activity_silence_ms(const activity *self, const ENetPeer *peer);
bool activity_has_heard(const activity *self, const ENetPeer *peer);
/* For a connection that has just ended. ENet reports a timeout as it does a goodbye, but a goodbye
 * comes from a peer that was heard and was acknowledging. */
bool activity_timed_out(const activity *self, const ENetPeer *slot, enet_uint32 connect_id);

/* For a caller that times silence itself: ENet will never give the connection up. */
void peer_disable_timeout(ENetPeer *peer);

#endif
