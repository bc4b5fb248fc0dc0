#include "unit/follow/support/network.h"

#include <utlist.h>

#include "app/xalloc.h"
#include "base/rng.h"

#define REPLACES_ENET __attribute__((visibility("default")))

enum { PORTS = 1024, START_MS = 1000000 };

typedef struct endpoint {
    network_datagram *coming, *arrived;
    path paths[2];
} endpoint;

uint64_t network_now_ms;
static endpoint endpoints[PORTS];
static uint16_t port_of[4 * PORTS]; /* by socket */
static int socket_count;
static size_t port_count;
static rng chance;
static network_observer *observe;

static void free_list(network_datagram *list)
{
    for (network_datagram *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

void network_reset(uint64_t seed, network_observer *observer)
{
    for (size_t i = 0; i < PORTS; i++) {
        free_list(endpoints[i].coming);
        free_list(endpoints[i].arrived);
        endpoints[i] = (endpoint){0};
    }
    socket_count = 0;
    port_count = 0;
    chance = (rng){seed};
    observe = observer;
    network_now_ms = START_MS;
}

ENetAddress network_address(uint16_t port)
{
    return (ENetAddress){.host = ENET_HOST_TO_NET_32(0x7F000001), .port = port};
}

path *network_path(uint16_t port, bool to_server)
{
    return &endpoints[port].paths[to_server];
}

static void launch(const network_datagram *sent, const path *way)
{
    size_t size = offsetof(network_datagram, data) + sent->size;
    network_datagram *copy = memcpy(xmalloc(sizeof *copy), sent, size);
    copy->time_ms += way->delay_ms + rng_below(&chance, way->jitter_ms + 1);
    network_datagram **list = &endpoints[sent->to].coming;
    network_datagram *before = *list ? (*list)->prev : NULL;
    while (before && before->time_ms > copy->time_ms)
        before = before == *list ? NULL : before->prev;
    DL_APPEND_ELEM(*list, before, copy);
    port_count = MAX(port_count, sent->to + 1U);
}

void network_send(uint16_t from, uint16_t to, const void *data, size_t size)
{
    static network_datagram sent;
    sent.from = from;
    sent.to = to;
    sent.time_ms = network_now_ms;
    sent.size = size;
    memcpy(sent.data, data, size);
    observe(NETWORK_SENT, &sent);
    const path *way = network_path(to == SERVER_PORT ? from : to, to == SERVER_PORT);
    if (rng_below(&chance, 100) < way->loss_pct)
        return;
    launch(&sent, way);
    if (rng_below(&chance, 100) < way->duplicate_pct)
        launch(&sent, way);
}

void network_advance(unsigned ms)
{
    network_now_ms += ms;
    for (endpoint *at = endpoints; at < endpoints + port_count; at++) {
        while (at->coming && at->coming->time_ms <= network_now_ms) {
            network_datagram *first = at->coming;
            DL_DELETE(at->coming, first);
            DL_APPEND(at->arrived, first);
            observe(NETWORK_ARRIVED, first);
        }
    }
}

REPLACES_ENET enet_uint32 enet_time_get(void)
{
    return (enet_uint32)network_now_ms;
}

REPLACES_ENET ENetSocket enet_socket_create(ENetSocketType type)
{
    (void)type;
    return socket_count < (int)COUNT(port_of) ? socket_count++ : ENET_SOCKET_NULL;
}

REPLACES_ENET void enet_socket_destroy(ENetSocket socket)
{
    endpoint *at = &endpoints[port_of[socket]];
    free_list(at->arrived);
    at->arrived = NULL;
}

REPLACES_ENET int enet_socket_bind(ENetSocket socket, const ENetAddress *address)
{
    port_of[socket] = address->port;
    return address->port < PORTS ? 0 : -1;
}

REPLACES_ENET int enet_socket_get_address(ENetSocket socket, ENetAddress *address)
{
    *address = network_address(port_of[socket]);
    return 0;
}

REPLACES_ENET int enet_socket_set_option(ENetSocket socket, ENetSocketOption option, int value)
{
    (void)socket, (void)option, (void)value;
    return 0;
}

REPLACES_ENET int enet_socket_send(ENetSocket socket, const ENetAddress *address,
                                   const ENetBuffer *buffers, size_t count)
{
    uint8_t data[ENET_PROTOCOL_MAXIMUM_MTU];
    size_t size = 0;
    for (size_t i = 0; i < count; size += buffers[i++].dataLength)
        memcpy(data + size, buffers[i].data, buffers[i].dataLength);
    network_send(port_of[socket], address->port, data, size);
    return (int)size;
}

REPLACES_ENET int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                                      size_t count)
{
    (void)count;
    endpoint *at = &endpoints[port_of[socket]];
    network_datagram *first = at->arrived;
    if (!first)
        return 0;
    DL_DELETE(at->arrived, first);
    observe(NETWORK_READ, first);
    *address = network_address(first->from);
    int size = (int)first->size;
    memcpy(buffers->data, first->data, first->size);
    free(first);
    return size;
}
