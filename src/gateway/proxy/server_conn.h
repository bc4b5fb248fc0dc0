/* A tunnel's connection to the server, which has an ENet host and a socket of its own. */
#ifndef GATEWAY_PROXY_SERVER_CONN_H
#define GATEWAY_PROXY_SERVER_CONN_H

#include "gateway/proxy/forwarder.h"

/* Starts connecting. While the server's address is unknown, it waits for server_conn_redial(). */
bool server_conn_dial(tunnel *self);
/* Starts again at the server's current address, and fails the tunnel if it cannot. */
void server_conn_redial(tunnel *self);
/* Reads the socket and handles its events. */
void server_conn_service(tunnel *self);
/* Closes the socket, so that another player can have one. */
void server_conn_release(tunnel *self);

#endif
