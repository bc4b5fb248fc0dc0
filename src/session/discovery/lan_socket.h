/* Discovery's plain UDP sockets, through ENet's portable calls. */
#ifndef SESSION_DISCOVERY_LAN_SOCKET_H
#define SESSION_DISCOVERY_LAN_SOCKET_H

#include "net/address.h"

/* Bound and non-blocking, with one ENET_SOCKOPT_ switched on. ENET_SOCKET_NULL on failure. */
ENetSocket lan_socket_open(const ENetAddress *own, ENetSocketOption option, pt_error *error);
void lan_socket_close(ENetSocket socket);
bool lan_socket_send(ENetSocket socket, const ENetAddress *to, const uint8_t *data, size_t size);
/* Hands over what has arrived, up to a bound for each call. */
typedef void (*lan_handler)(void *user, const ENetAddress *from, const uint8_t *data, size_t size);
void lan_socket_drain(ENetSocket socket, lan_handler handle, void *user);

#endif
