/* The transports over TCP: plain with tcp_framing, WebSocket with ws_framing. An address is
 * HOST:PORT or [IPv6]:PORT, and any SCHEME:// before it is passed over. */
#ifndef NET_TCP_TCP_TRANSPORT_H
#define NET_TCP_TCP_TRANSPORT_H

#include "net/tcp/framing.h"

/* At the limit, a newcomer takes the place of the oldest connection that is not open. If all are
 * open, it is hung up on. */
transport *tcp_listen(const framing *kind, const char *address, size_t connections,
                      pt_error *error);
/* As udp_dial(). The error leaves it to the caller to name the address. */
link_conn *tcp_dial(const framing *kind, const char *address, pt_error *error);

#endif
