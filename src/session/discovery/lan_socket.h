/* Discovery's plain UDP sockets. */
#ifndef SESSION_DISCOVERY_LAN_SOCKET_H
#define SESSION_DISCOVERY_LAN_SOCKET_H

#include "net/address.h"
#include "os/udp_socket.h"

/* Calls udp_socket_bind(), and describes a failure in `error`. */
pt_socket lan_socket_open(const ENetAddress *own, unsigned options, pt_error *error);
bool lan_socket_send(pt_socket socket, const ENetAddress *to, const uint8_t *data, size_t size);
/* A drain calls this for each datagram that has arrived, up to a limit per drain. */
typedef void (*lan_handler)(void *user, const ENetAddress *from, const uint8_t *data, size_t size);
void lan_socket_drain(pt_socket socket, lan_handler handle, void *user);

#endif
