#include "os/udp_socket.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>

#include "os/socket.h"

enum { BUSY_BUFFER = 4 << 20 };

void udp_socket_prepare(int descriptor, bool busy)
{
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    if (!busy)
        return;
    enet_socket_set_option(descriptor, ENET_SOCKOPT_RCVBUF, BUSY_BUFFER);
    enet_socket_set_option(descriptor, ENET_SOCKOPT_SNDBUF, BUSY_BUFFER);
}

static int open_bound(const ENetAddress *address, bool shared)
{
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    udp_socket_prepare(descriptor, true);
    setsockopt(descriptor, IPPROTO_IP, IP_PKTINFO, &(int){!shared}, sizeof(int));
    enet_socket_set_option(descriptor, ENET_SOCKOPT_REUSEADDR, shared);
    if (enet_socket_bind(descriptor, address) == 0) {
        enet_socket_set_option(descriptor, ENET_SOCKOPT_REUSEADDR, 0);
        return descriptor;
    }
    socket_close(descriptor);
    return -1;
}

int udp_socket_bind_wildcard(ENetAddress *address)
{
    int descriptor = open_bound(address, false);
    if (descriptor >= 0)
        enet_socket_get_address(descriptor, address);
    return descriptor;
}

/* The port is shared only for this moment, so that another program still finds it in use. */
int udp_socket_bind_beside(int wildcard, const ENetAddress *address)
{
    enet_socket_set_option(wildcard, ENET_SOCKOPT_REUSEADDR, 1);
    int descriptor = open_bound(address, true);
    enet_socket_set_option(wildcard, ENET_SOCKOPT_REUSEADDR, 0);
    return descriptor;
}

long udp_socket_receive(int wildcard, void *space, size_t capacity, ENetAddress *from,
                        enet_uint32 *local)
{
    struct sockaddr_in sender;
    struct in_pktinfo info;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof info)];
    struct msghdr header = {.msg_name = &sender,
                            .msg_namelen = sizeof sender,
                            .msg_iov = &(struct iovec){.iov_base = space, .iov_len = capacity},
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    long size = recvmsg(wildcard, &header, 0);
    if (size < 0 || header.msg_controllen < CMSG_LEN(sizeof info))
        return -1;
    memcpy(&info, CMSG_DATA((struct cmsghdr *)control), sizeof info);
    *from = (ENetAddress){.host = sender.sin_addr.s_addr, .port = ntohs(sender.sin_port)};
    *local = info.ipi_spec_dst.s_addr;
    return size;
}
