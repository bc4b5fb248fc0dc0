/* Keeps ENet from walking a host's empty peer slots, as it does twice in every service call and
 * once in every flush. The host's peerCount is lowered to the slots in use, and is raised again
 * when someone asks to connect. */
#ifndef GATEWAY_PROXY_PEER_COUNT_H
#define GATEWAY_PROXY_PEER_COUNT_H

#include "net/enet/intercept.h"

/* Call it before adding any interceptor that looks for a free slot, and remove `hook` before the
 * host is destroyed. False if memory runs out. */
bool peer_count_manage(interceptor *hook, ENetHost *host);
/* Anything that sizes a table by peerCount must do so before the first call. */
void peer_count_hide_unused(ENetHost *host);
/* Call it before the host is destroyed. */
void peer_count_show_all(ENetHost *host);

#endif
