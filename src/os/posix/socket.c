// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for accept4()
#define _GNU_SOURCE
#include "os/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/util.h"
#include "os/posix/sockaddr.h"

/* By default the kernel grows a socket's buffers to megabytes, all of it stale after a stall. */
enum { LOW_LATENCY_BUFFER = 65536, BULK_BACKLOG = 128, FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

/* Accepted sockets inherit these options. */
static int open_socket(const socket_address *address, socket_tuning tuning)
{
    int descriptor = socket(address->is_ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | FLAGS, 0);
    if (descriptor < 0)
        return -1;
    if (tuning == SOCKET_LOW_LATENCY) {
        set_socket_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
        set_socket_option(descriptor, SOL_SOCKET, SO_SNDBUF, LOW_LATENCY_BUFFER);
        set_socket_option(descriptor, SOL_SOCKET, SO_RCVBUF, LOW_LATENCY_BUFFER);
    }
    set_socket_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address->is_ipv6)
        set_socket_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    return descriptor;
}

pt_socket socket_listen(socket_address *address, socket_tuning tuning)
{
    int descriptor = open_socket(address, tuning);
    if (descriptor < 0)
        return -1;
    int backlog = tuning == SOCKET_BULK ? BULK_BACKLOG : SOMAXCONN;
    if (sockaddr_bind(descriptor, address) && listen(descriptor, backlog) == 0)
        return descriptor;
    socket_close(descriptor);
    return -1;
}

pt_socket socket_accept(pt_socket listener, socket_address *from)
{
    sockaddr_any native = {0};
    int descriptor = accept4((int)listener, &native.any, &(socklen_t){sizeof native}, FLAGS);
    if (descriptor < 0)
        return errno == EAGAIN || errno == EINTR || errno == ECONNABORTED ? SOCKET_WOULD_BLOCK
                                                                          : SOCKET_FAILED;
    *from = sockaddr_decode(&native);
    return descriptor;
}

pt_socket socket_connect(const socket_address *to)
{
    sockaddr_any native;
    socklen_t size = sockaddr_encode(to, &native);
    int descriptor = open_socket(to, SOCKET_LOW_LATENCY);
    if (descriptor < 0)
        return -1;
    if (connect(descriptor, &native.any, size) == 0 || errno == EINPROGRESS)
        return descriptor;
    socket_close(descriptor);
    return -1;
}

static long io_result(ssize_t count)
{
    if (count > 0)
        return count;
    return count < 0 && (errno == EAGAIN || errno == EINTR) ? SOCKET_WOULD_BLOCK : SOCKET_FAILED;
}

long socket_read(pt_socket socket, void *space, size_t capacity)
{
    return io_result(recv((int)socket, space, capacity, 0));
}

long socket_write(pt_socket socket, const void *data, size_t size)
{
    return io_result(send((int)socket, data, size, MSG_NOSIGNAL));
}

size_t socket_unsent(pt_socket socket)
{
    int count = 0;
    return ioctl((int)socket, SIOCOUTQNSD, &count) == 0 && count > 0 ? (size_t)count : 0;
}

void socket_round_trip(pt_socket socket, double *rtt_ms, double *deviation_ms)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    if (getsockopt((int)socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0 || info.tcpi_rtt == 0)
        return;
    *rtt_ms = info.tcpi_rtt / 1000.0;
    *deviation_ms = info.tcpi_rttvar / 1000.0;
}

void socket_shutdown(pt_socket socket, bool both)
{
    shutdown((int)socket, both ? SHUT_RDWR : SHUT_WR);
}

void socket_close(pt_socket socket)
{
    int cause = errno;
    if (socket >= 0)
        close((int)socket);
    errno = cause;
}

static struct rlimit file_limit(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY, .rlim_max = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit;
}

/* Under a very low limit, only half of the descriptors are reserved. */
static size_t without_reserve(size_t descriptors)
{
    return descriptors - MIN(RESERVED_DESCRIPTORS, descriptors / 2);
}

void socket_raise_limit(void)
{
    struct rlimit limit = file_limit();
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

size_t socket_limit(void)
{
    return without_reserve((size_t)file_limit().rlim_cur);
}

/* The system always hands out the lowest free descriptor. */
bool socket_is_reserved(pt_socket socket)
{
    return (size_t)socket >= socket_limit();
}

size_t socket_capacity(size_t wanted, size_t *limit_needed)
{
    rlim_t limit = file_limit().rlim_cur;
    size_t needed = wanted + RESERVED_DESCRIPTORS;
    size_t unused = 0;
    size_t descriptor = 0;
    for (; unused < needed && descriptor < limit; descriptor++)
        unused += fcntl((int)descriptor, F_GETFD) < 0;
    *limit_needed = descriptor + needed - unused;
    return MIN(without_reserve(unused), wanted);
}
