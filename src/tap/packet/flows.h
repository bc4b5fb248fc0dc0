/* Tells which way each datagram on the port goes, and drops the copies of one that was captured
 * more than once: on a bridge and its port, or on both sides of a NAT or a UDP proxy.
 *
 * A flow is a player's address with a server's. A player's datagram is unlike any other player's,
 * since it has the player's slot, so a repeat is a copy whatever its addresses. The server's can be
 * the same for several players, so those are taken only on flows whose player's are not copies. */
#ifndef TAP_PACKET_FLOWS_H
#define TAP_PACKET_FLOWS_H

#include "tap/packet/frame.h"

typedef struct flows flows;

typedef enum flow_direction { FLOW_IGNORED, FLOW_FROM_PLAYER, FLOW_FROM_SERVER } flow_direction;

flows *flows_create(uint16_t server_port);
void flows_destroy(flows *self);
flow_direction flows_read(flows *self, const udp_datagram *datagram);

#endif
