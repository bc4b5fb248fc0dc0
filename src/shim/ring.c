#include "shim/ring.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/util.h"
#include "os/posix/sockaddr.h"

enum { LONGEST_WAIT_US = 600 * 1000 * 1000 };

static int64_t microseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static int64_t clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return microseconds(now);
}

uint64_t shim_now_us(void)
{
    return (uint64_t)clock_us(CLOCK_MONOTONIC);
}

bool shim_address_of(const struct msghdr *message, socket_address *out)
{
    sockaddr_any native = {0};
    if (!message->msg_name || message->msg_namelen < sizeof native.v4)
        return false;
    if (message->msg_namelen < sizeof native.v6)
        memcpy(&native.v4, message->msg_name, sizeof native.v4);
    else
        memcpy(&native.v6, message->msg_name, sizeof native.v6);
    if (native.any.sa_family != AF_INET && native.any.sa_family != AF_INET6)
        return false;
    *out = sockaddr_decode(&native);
    return true;
}

static void gather(void *out, const struct msghdr *message, size_t size)
{
    uint8_t *at = out;
    for (size_t i = 0; size && i < message->msg_iovlen; i++) {
        size_t part = MIN(size, message->msg_iov[i].iov_len);
        if (part)
            memcpy(at, message->msg_iov[i].iov_base, part);
        at += part;
        size -= part;
    }
}

/* It overwrites what peertop has not read, and any number of threads and processes may call it. */
void ring_write(const shim_record *header, const struct msghdr *message, size_t size)
{
    size = MIN(size, SHIM_MAX_DATAGRAM);
    uint64_t position = atomic_fetch_add(&shim->written, shim_entry_size(sizeof *header, size));
    shim_record *record =
        (shim_record *)&shim->ring[position % SHIM_RING_SIZE / SHIM_ALIGNMENT * SHIM_ALIGNMENT];
    record->time_us = header->time_us;
    record->remote = header->remote;
    record->waited_us = header->waited_us;
    record->socket = header->socket;
    record->event = header->event;
    record->size = (uint16_t)size;
    gather(record + 1, message, size);
    atomic_store_explicit(&record->mark, shim_mark(shim_key, position), memory_order_release);
}

static int compare_ip(const void *ip, const void *ban)
{
    return memcmp(ip, ((const shim_ban *)ban)->ip, sizeof(((shim_ban *)0)->ip));
}

static bool is_banned(int socket, const socket_address *remote)
{
    unsigned current = shim->current_bans & 1;
    uint32_t count = *(volatile uint32_t *)&shim->bans[current].count;
    uint32_t port = shim->port;
    if (port && port != shim->sockets[socket].local.port)
        return false;
    const shim_ban *ban = bsearch(remote->ip, shim->bans[current].sorted, MIN(count, SHIM_MAX_BANS),
                                  sizeof *ban, compare_ip);
    return ban && (!ban->expires_ms || ban->expires_ms > clock_us(CLOCK_REALTIME) / 1000);
}

/* How long the datagram lay in the socket, which a round trip must not include. */
static uint32_t waited_us(int descriptor, int socket)
{
    static _Atomic long last_ns[SHIM_MAX_SOCKETS];
    struct timespec arrived;
    /* The stamp stops changing if the server has asked for timestamps of its own. */
    if (ioctl(descriptor, SIOCGSTAMPNS, &arrived) != 0 || arrived.tv_nsec == last_ns[socket])
        return 0;
    atomic_store_explicit(&last_ns[socket], arrived.tv_nsec, memory_order_relaxed);
    int64_t waited = clock_us(CLOCK_REALTIME) - microseconds(arrived);
    return waited > 0 && waited < LONGEST_WAIT_US ? (uint32_t)waited : 0; /* that clock can jump */
}

bool ring_admit(int descriptor, int socket, const struct msghdr *message, size_t size)
{
    shim_record header = {.socket = (uint8_t)socket, .event = SHIM_RECEIVED};
    shim_wakeup start = {0};
    if (!shim_address_of(message, &header.remote))
        return true;
    gather(&start, message, MIN(size, sizeof start));
    const shim_wakeup wakeup = shim_wakeup_for(shim_key);
    if (size == sizeof wakeup && memcmp(&start, &wakeup, sizeof wakeup) == 0)
        return false;
    /* Only a connect has all twelve bits of the peer id set. Dropping one on a blocking socket
     * could leave a server that has just polled it waiting, and ENet's are never blocking. */
    const uint8_t *bytes = (const uint8_t *)&start;
    if ((bytes[0] & 0x0F) == 0x0F && bytes[1] == 0xFF && is_banned(socket, &header.remote) &&
        fcntl(descriptor, F_GETFL) & O_NONBLOCK)
        header.event = SHIM_DROPPED;
    header.waited_us = waited_us(descriptor, socket);
    header.time_us = shim_now_us() - header.waited_us;
    ring_write(&header, message, size);
    return header.event == SHIM_RECEIVED;
}
