/* Discovery's plain UDP sockets, through ENet's portable calls. */
#ifndef SESSION_DISCOVERY_LAN_SOCKET_H
#define SESSION_DISCOVERY_LAN_SOCKET_H

#include "net/address.h"

/* Opens a bound, non-blocking socket with `option` set. ENET_SOCKET_NULL on failure. */
ENetSocket lan_socket_open(const ENetAddress *own, ENetSocketOption option, pt_error *error);
void lan_socket_close(ENetSocket socket);
bool lan_socket_send(ENetSocket socket, const ENetAddress *to, const uint8_t *data, size_t size);
/* A drain calls this for each datagram that has arrived, up to a limit per drain. */
typedef void (*lan_handler)(void *user, const ENetAddress *from, const uint8_t *data, size_t size);
void lan_socket_drain(ENetSocket socket, lan_handler handle, void *user);

#endif
