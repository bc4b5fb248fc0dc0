/* The ENet transport: reliable messages on channel 0, latest state unsequenced on channel 1. */
#ifndef NET_ENET_UDP_TRANSPORT_H
#define NET_ENET_UDP_TRANSPORT_H

#include "net/transport.h"

enum { UDP_MAX_CONNECTIONS = 4095 };

/* Listens on HOST:PORT. A connection past the limit gets no answer at all, so keep spares to
 * refuse with. Link figures stay unknown unless `measured`. */
transport *udp_listen(const char *address, size_t connections, bool measured, pt_error *error);
/* Makes a transport for one connection and starts it. Destroy it through `conn->via`, which you
 * must keep: the connection goes first. ENet keeps trying for half a minute. */
link_conn *udp_dial(const char *address, pt_error *error);

#endif
