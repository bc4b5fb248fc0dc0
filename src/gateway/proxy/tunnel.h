/* A tunnel joins one player to the server. These functions are for this folder only; the public
 * ones are declared in forwarder.h. */
#ifndef GATEWAY_PROXY_TUNNEL_H
#define GATEWAY_PROXY_TUNNEL_H

#include "gateway/proxy/state.h"

tunnel *tunnel_create(forwarder *proxy, size_t channels, uint32_t connect_data, bool crc32);
/* Queues the tunnel for the next flush, which feeds both sides and flushes its upstream host. */
void tunnel_needs_flush(tunnel *self);
void tunnel_flush_upstreams(forwarder *proxy);
/* Forwards a packet that has arrived, or queues or drops it. */
void tunnel_forward(tunnel *self, bool from_player, const ENetEvent *event);
/* Sends what the player sent before the server answered. */
void tunnel_send_early(tunnel *self);
void tunnel_close_player(tunnel *self, uint32_t code);
void tunnel_close_server(tunnel *self, uint32_t code);
/* Calls the `ended` handler, unless the user already knows. */
void tunnel_report_end(tunnel *self, tunnel_ending ending);
/* Reports the end, drops the faulty side unless that is NULL, and closes the rest. */
void tunnel_fail(tunnel *self, tunnel_side *faulty, tunnel_ending ending);

#endif
