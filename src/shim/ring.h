/* Copies datagrams into the ring, and decides which of those received the server does not get. */
#ifndef SHIM_RING_H
#define SHIM_RING_H

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>

#include "shim/sockets.h"

/* The parts of a shim_record that are not in the message. */
typedef struct ring_entry {
    uint64_t time_us;
    uint32_t waited_us;
    int socket;
    shim_event event;
} ring_entry;

uint64_t shim_now_us(void);

/* Whether the message has an IPv4 or IPv6 address. */
static inline bool shim_has_address(const struct msghdr *message)
{
    sa_family_t family;
    if (!message->msg_name || message->msg_namelen < sizeof(struct sockaddr_in))
        return false;
    memcpy(&family, message->msg_name, sizeof family);
    return family == AF_INET || family == AF_INET6;
}

/* Copies the address, which the message must have, and its first `size` bytes. */
void ring_write(const ring_entry *entry, const struct msghdr *message, size_t size);
/* Records a datagram that the kernel has just given us. False if the server must not get it: it is
 * a wake-up, or an ENet connect from a banned address. */
bool ring_admit(int descriptor, int socket, const struct msghdr *message, size_t size);

#endif
