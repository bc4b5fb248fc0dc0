/* The system calls on UDP sockets that ENet does not offer. Nothing here waits. A descriptor of -1
 * is failure: see os_last_error(). */
#ifndef OS_UDP_SOCKET_H
#define OS_UDP_SOCKET_H

#include "net/address.h"

/* Keeps it from child processes. If `busy`, makes room for thousands of peers to call at once. */
void udp_socket_prepare(int descriptor, bool busy);
/* Binds 0.0.0.0, and fills in the port that it got. */
int udp_socket_bind_wildcard(ENetAddress *address);
/* Binds one address on the wildcard socket's port, and gets what is sent there from then on. */
int udp_socket_bind_beside(int wildcard, const ENetAddress *address);
/* From a wildcard socket. `local` is our address that it came to. Gives -1 if nothing has. */
long udp_socket_receive(int wildcard, void *space, size_t capacity, ENetAddress *from,
                        enet_uint32 *local);

#endif
