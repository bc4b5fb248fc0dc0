/* The HTTP exchange that turns a connection into a WebSocket, from either side. */
#ifndef NET_WEBSOCKET_WS_HANDSHAKE_H
#define NET_WEBSOCKET_WS_HANDSHAKE_H

#include "base/buffer.h"

enum { WS_HANDSHAKE_KEY_SIZE = 25, WS_HANDSHAKE_MAX_HEAD = 8192 };

/* Writes an upgrade request, and stores the key that the response must match. */
void ws_handshake_request(buffer *out, const char *host, char key[WS_HANDSHAKE_KEY_SIZE]);
/* Writes the response to a request. False if it is a refusal. Sets `proxied` if the request came
 * from a web page or through a proxy. */
bool ws_handshake_answer(buffer *out, const buffer *head, bool *proxied);
bool ws_handshake_accepted(const buffer *head, const char key[WS_HANDSHAKE_KEY_SIZE]);

#endif
