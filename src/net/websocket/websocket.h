/* The one entry to WebSocket support, which `make WEBSOCKET=0` leaves out. */
#ifndef NET_WEBSOCKET_WEBSOCKET_H
#define NET_WEBSOCKET_WEBSOCKET_H

#include "net/tcp/framing.h"

/* Binary WebSocket messages, for tcp_listen() and tcp_dial(). Calling it links in wslay,
 * http-parser and nettle. In a build without them, it returns NULL and an error. */
const framing *websocket_framing(pt_error *error);

#endif
