/* A tunnel joins one player to the server. These functions send through it and close it. */
#ifndef GATEWAY_PROXY_TUNNEL_H
#define GATEWAY_PROXY_TUNNEL_H

#include "gateway/proxy/config.h"
#include "gateway/proxy/tunnel_side.h"

/* Whether a packet could be sent on that channel now. */
bool tunnel_reaches(const tunnel *self, bool to_player, uint8_t channel);
/* Takes ownership of the packet, which is sent at the next tunnel_flush_all(). */
void tunnel_send(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet);
void tunnel_flush_all(forwarder *proxy);
/* The player gets what was sent, then the code; the server sees the player leave with 0. */
void tunnel_close(tunnel *self, uint32_t code);

/* The rest are for this folder only. */

tunnel *tunnel_create(forwarder *proxy, size_t channels, uint32_t connect_data, bool crc32);
/* Queues the tunnel for the next flush, which feeds both sides and flushes its upstream host. */
void tunnel_needs_flush(tunnel *self);
void tunnel_flush_upstreams(forwarder *proxy);
void tunnel_close_player(tunnel *self, uint32_t code);
void tunnel_close_server(tunnel *self, uint32_t code);
/* Calls the `ended` handler, unless the user already knows. */
void tunnel_report_end(tunnel *self, tunnel_ending ending);
/* Reports the end, drops the faulty side unless that is NULL, and closes the rest. */
void tunnel_fail(tunnel *self, tunnel_side *faulty, tunnel_ending ending);

#endif
