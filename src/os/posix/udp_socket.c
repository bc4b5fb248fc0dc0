#include "os/udp_socket.h"

#include <fcntl.h>

#include "os/posix/sockaddr.h"
#include "os/socket.h"

enum { LARGE_BUFFER = 4 << 20 };

void udp_socket_configure(pt_socket socket, unsigned options)
{
    fcntl((int)socket, F_SETFD, FD_CLOEXEC);
    if (options & UDP_LARGE_BUFFERS) {
        set_socket_option(socket, SOL_SOCKET, SO_RCVBUF, LARGE_BUFFER);
        set_socket_option(socket, SOL_SOCKET, SO_SNDBUF, LARGE_BUFFER);
    }
    if (options & UDP_BROADCAST)
        set_socket_option(socket, SOL_SOCKET, SO_BROADCAST, 1);
    if (options & UDP_REUSE_ADDRESS)
        set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    if (options & UDP_LOCAL_ADDRESS)
        set_socket_option(socket, IPPROTO_IP, IP_PKTINFO, 1);
}

pt_socket udp_socket_bind(socket_address *address, unsigned options)
{
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    udp_socket_configure(descriptor, options);
    if (sockaddr_bind(descriptor, address))
        return descriptor;
    socket_close(descriptor);
    return -1;
}

/* The port is shared only during the bind, so that other programs still find it in use. */
pt_socket udp_socket_bind_beside(pt_socket wildcard, socket_address address)
{
    set_socket_option(wildcard, SOL_SOCKET, SO_REUSEADDR, 1);
    pt_socket bound = udp_socket_bind(&address, UDP_LARGE_BUFFERS | UDP_REUSE_ADDRESS);
    if (bound >= 0)
        set_socket_option(bound, SOL_SOCKET, SO_REUSEADDR, 0);
    set_socket_option(wildcard, SOL_SOCKET, SO_REUSEADDR, 0);
    return bound;
}

void udp_send_once(const socket_address *to, const void *data, size_t size)
{
    sockaddr_any native;
    socklen_t native_size = sockaddr_encode(to, &native);
    int descriptor = socket(native.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor >= 0)
        sendto(descriptor, data, size, 0, &native.any, native_size);
    socket_close(descriptor);
}

long udp_socket_receive(pt_socket socket, void *space, size_t capacity, socket_address *from,
                        uint32_t *local_ip)
{
    sockaddr_any sender = {0};
    struct in_pktinfo info;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof info)];
    struct msghdr header = {.msg_name = &sender,
                            .msg_namelen = sizeof sender,
                            .msg_iov = &(struct iovec){.iov_base = space, .iov_len = capacity},
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    long size = recvmsg((int)socket, &header, 0);
    if (size < 0 || header.msg_controllen < CMSG_LEN(sizeof info))
        return -1;
    memcpy(&info, CMSG_DATA((struct cmsghdr *)control), sizeof info);
    *from = sockaddr_decode(&sender);
    *local_ip = info.ipi_spec_dst.s_addr;
    return size;
}
