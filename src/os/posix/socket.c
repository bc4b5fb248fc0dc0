// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for accept4()
#define _GNU_SOURCE
#include "os/socket.h"

#include <errno.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/util.h"

/* Left alone, the kernel grows a socket's buffers to megabytes, all of it stale after a stall. */
enum { KERNEL_BUFFER = 65536, QUIET = SOCK_NONBLOCK | SOCK_CLOEXEC };

int watcher_open(void)
{
    return epoll_create1(EPOLL_CLOEXEC);
}

static bool control(int watcher, int operation, int descriptor, unsigned interest, void *tag)
{
    struct epoll_event event = {.events = (interest & WATCH_READ ? EPOLLIN : 0U) |
                                          (interest & WATCH_WRITE ? EPOLLOUT : 0U),
                                .data.ptr = tag};
    return epoll_ctl(watcher, operation, descriptor, &event) == 0;
}

bool watcher_add(int watcher, int descriptor, unsigned interest, void *tag)
{
    return control(watcher, EPOLL_CTL_ADD, descriptor, interest, tag);
}

void watcher_change(int watcher, int descriptor, unsigned interest, void *tag)
{
    control(watcher, EPOLL_CTL_MOD, descriptor, interest, tag);
}

/* Closing is not enough while a child of the game's holds a copy. */
void watcher_drop(int watcher, int descriptor)
{
    if (descriptor >= 0)
        control(watcher, EPOLL_CTL_DEL, descriptor, 0, NULL);
    socket_close(descriptor);
}

size_t watcher_ready(int watcher, void *tags[WATCH_BATCH])
{
    struct epoll_event events[WATCH_BATCH];
    int count = epoll_wait(watcher, events, WATCH_BATCH, 0);
    for (int i = 0; i < count; i++)
        tags[i] = events[i].data.ptr;
    return count > 0 ? (size_t)count : 0;
}

static void set_option(int descriptor, int level, int name, int value)
{
    setsockopt(descriptor, level, name, &value, sizeof value);
}

/* Accepted sockets inherit these options. */
static int open_socket(const endpoint *where)
{
    int descriptor = socket(where->any.sa_family, SOCK_STREAM | QUIET, 0);
    if (descriptor < 0)
        return -1;
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(descriptor, SOL_SOCKET, SO_SNDBUF, KERNEL_BUFFER);
    set_option(descriptor, SOL_SOCKET, SO_RCVBUF, KERNEL_BUFFER);
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    if (where->any.sa_family == AF_INET6)
        set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    return descriptor;
}

static socklen_t size_of(const endpoint *where)
{
    return where->any.sa_family == AF_INET ? sizeof where->v4 : sizeof where->v6;
}

int socket_listen(endpoint *where)
{
    socklen_t size = size_of(where);
    int descriptor = open_socket(where);
    if (descriptor < 0 ||
        (bind(descriptor, &where->any, size) == 0 && listen(descriptor, SOMAXCONN) == 0 &&
         getsockname(descriptor, &where->any, &size) == 0))
        return descriptor;
    socket_close(descriptor);
    return -1;
}

int socket_accept(int listener, endpoint *from)
{
    socklen_t size = sizeof *from;
    int descriptor = accept4(listener, &from->any, &size, QUIET);
    if (descriptor >= 0)
        return descriptor;
    return errno == EAGAIN || errno == EINTR || errno == ECONNABORTED ? SOCKET_NOT_NOW
                                                                      : SOCKET_FAILED;
}

size_t socket_limit(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (size_t)(limit.rlim_cur - MIN(RESERVED_DESCRIPTORS, limit.rlim_cur / 2));
}

/* A new descriptor is the lowest that is free. */
bool socket_is_in_reserve(int descriptor)
{
    return (size_t)descriptor >= socket_limit();
}

int socket_connect(const endpoint *to)
{
    int descriptor = open_socket(to);
    if (descriptor < 0 || connect(descriptor, &to->any, size_of(to)) == 0 || errno == EINPROGRESS)
        return descriptor;
    socket_close(descriptor);
    return -1;
}

static long outcome_of(ssize_t count)
{
    if (count > 0)
        return count;
    return count < 0 && (errno == EAGAIN || errno == EINTR) ? SOCKET_NOT_NOW : SOCKET_FAILED;
}

long socket_read(int descriptor, void *space, size_t capacity)
{
    return outcome_of(recv(descriptor, space, capacity, 0));
}

long socket_write(int descriptor, const void *data, size_t size)
{
    return outcome_of(send(descriptor, data, size, MSG_NOSIGNAL));
}

size_t socket_unsent(int descriptor)
{
    int count = 0;
    return ioctl(descriptor, SIOCOUTQNSD, &count) == 0 && count > 0 ? (size_t)count : 0;
}

bool socket_round_trip(int descriptor, double *rtt_ms, double *deviation_ms)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) != 0 || info.tcpi_rtt == 0)
        return false;
    *rtt_ms = info.tcpi_rtt / 1000.0;
    *deviation_ms = info.tcpi_rttvar / 1000.0;
    return true;
}

void socket_end_writing(int descriptor)
{
    shutdown(descriptor, SHUT_WR);
}

void socket_close(int descriptor)
{
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = cause;
}
