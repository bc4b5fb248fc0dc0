/* Copies datagrams into the ring, and decides which of those received the server does not get. */
#ifndef SHIM_RING_H
#define SHIM_RING_H

#include <sys/socket.h>

#include "shim/sockets.h"

uint64_t shim_now_us(void);
/* False unless the message has an IPv4 or IPv6 address. */
bool shim_address_of(const struct msghdr *message, socket_address *out);
/* Copies the first `size` bytes of the message. `header` has all but the mark and the size. */
void ring_write(const shim_record *header, const struct msghdr *message, size_t size);
/* Records a datagram that the kernel has just given us. False if the server must not get it: it is
 * a wake-up, or an ENet connect from a banned address. */
bool ring_admit(int descriptor, int socket, const struct msghdr *message, size_t size);

#endif
