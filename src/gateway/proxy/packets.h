/* Forwards each packet through its tunnel, or queues or drops it. */
#ifndef GATEWAY_PROXY_PACKETS_H
#define GATEWAY_PROXY_PACKETS_H

#include "gateway/proxy/config.h"

void packets_forward(tunnel *self, bool from_player, const ENetEvent *event);
/* Sends what the player sent before the server answered. */
void packets_send_early(tunnel *self);

#endif
