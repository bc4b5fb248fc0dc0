/* A tunnel's periodic checks. On both sides, any datagram keeps a connection alive, and silence
 * ends it. ENet's own timeouts are off, because only an acknowledgement resets them. */
#ifndef GATEWAY_PROXY_TIMEOUTS_H
#define GATEWAY_PROXY_TIMEOUTS_H

#include "gateway/proxy/config.h"

/* Call it every tick. True once both sides are closed, and the tunnel can be freed. */
bool timeouts_tick(tunnel *self);
/* Records that the forwarder itself stalled, which may explain a later timeout. */
void timeouts_note_stall(tunnel *self, uint64_t stall_ms);

#endif
