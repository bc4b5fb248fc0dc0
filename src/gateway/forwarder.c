#include "gateway/forwarder.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/must.h"
#include "base/os.h"
#include "gateway/slots.h"
#include "gateway/tunnel.h"
#include "link/wait.h"

enum { TICK_MS = 10, EMPTY_TICK_MS = 50, UPSTREAM_SOCKET_BUFFER = 1 << 20 };
enum { CROWD = 128, BUSY_PACKETS_PER_TICK = 64, LONGEST_TURN_GAP_US = 1000 };

bool forwarder_prepare_host(const forwarder *self, ENetHost *host)
{
    host->maximumPacketSize = host->maximumWaitingData = self->config.buffer_bytes;
    if (host != self->front)
        enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, UPSTREAM_SOCKET_BUFFER);
    if (self->config.crc32)
        host->checksum = enet_crc32;
    return !self->config.range_coder || enet_host_compress_with_range_coder(host) == 0;
}

/* A socket's tag is its tunnel; the forwarder itself for the front host; NULL for another's. */
static bool wait_for(forwarder *self, pt_socket socket, void *tag)
{
    struct epoll_event wanted = {.events = EPOLLIN, .data.ptr = tag};
    return epoll_ctl(self->poller, EPOLL_CTL_ADD, (int)socket, &wanted) == 0;
}

bool forwarder_also_wait_for(forwarder *self, pt_socket socket)
{
    return wait_for(self, socket, NULL);
}

forwarder *forwarder_create(const forwarder_config *config, pt_error *error)
{
    forwarder *self = must(calloc(1, sizeof *self));
    allow_many_sockets();
    self->config = *config;
    self->poller = epoll_create1(EPOLL_CLOEXEC);
    self->front = host_listen(&config->listen, config->players, config->channels, error);
    if (self->front)
        slots_manage(self->front);
    if (self->front && forwarder_prepare_host(self, self->front) &&
        wait_for(self, self->front->socket, self))
        return self;
    if (self->front)
        error_set(error, "cannot wait on sockets: %s", os_last_error());
    forwarder_destroy(self);
    return NULL;
}

void forwarder_destroy(forwarder *self)
{
    if (!self)
        return;
    for (tunnel *one = self->tunnels, *next; one; one = next) {
        next = one->next;
        tunnel_free(one);
    }
    if (self->front)
        slots_show_all(self->front);
    host_destroy(self->front);
    if (self->poller >= 0)
        close(self->poller);
    free(self);
}

ENetHost *forwarder_front(const forwarder *self)
{
    return self->front;
}

bool forwarder_idle(const forwarder *self)
{
    return !self->tunnels;
}

/* ENet visits every player in each turn, so with a turn for each packet the cost would grow with
 * the square of the players. A busy crowd's turns are kept a microsecond apart for each of them. */
static uint64_t choose_turn_gap_us(const forwarder *self)
{
    size_t slots = self->front->peerCount; /* up to the last in use: see slots.h */
    bool busy = slots >= CROWD && self->packets_this_tick >= BUSY_PACKETS_PER_TICK;
    return busy ? MIN(slots, LONGEST_TURN_GAP_US) : 0;
}

static void keep_turn_gap(forwarder *self)
{
    if (!self->turn_gap_us)
        return;
    uint64_t now_us = os_monotonic_us();
    if (now_us < self->next_turn_us)
        usleep((useconds_t)(self->next_turn_us - now_us));
    self->next_turn_us = MAX(now_us, self->next_turn_us) + self->turn_gap_us;
}

void forwarder_wait(forwarder *self)
{
    keep_turn_gap(self);
    uint64_t now_ms = pt_now_ms();
    int timeout_ms = self->next_tick_ms > now_ms ? (int)(self->next_tick_ms - now_ms) : 0;
    self->ready_count = epoll_wait(self->poller, self->ready, COUNT(self->ready), timeout_ms);
    steady_enet_clock();
}

static void flush_upstreams(forwarder *self)
{
    for (; self->unflushed; self->unflushed = self->unflushed->next_unflushed) {
        enet_host_flush(self->unflushed->upstream);
        self->unflushed->unflushed = false;
    }
}

void forwarder_flush(forwarder *self)
{
    flush_upstreams(self);
    if (self->front_unflushed)
        enet_host_flush(self->front);
    self->front_unflushed = false;
}

static void tick(forwarder *self)
{
    for (tunnel *one = self->tunnels, *next; one; one = next) {
        next = one->next;
        if (tunnel_tick(one))
            tunnel_free(one);
    }
    slots_hide_unused(self->front);
    self->turn_gap_us = choose_turn_gap_us(self);
    self->packets_this_tick = 0;
    self->next_tick_ms = self->now_ms + (self->tunnels ? TICK_MS : EMPTY_TICK_MS);
}

/* A host is flushed before it is next serviced, where ENet might throttle what is queued. */
bool forwarder_work(forwarder *self, uint64_t now_ms)
{
    bool ticks = now_ms >= self->next_tick_ms;
    bool front = ticks;
    bool other = false;
    self->now_ms = now_ms;
    for (int i = 0; i < self->ready_count; i++) {
        front |= self->ready[i].data.ptr == self;
        other |= !self->ready[i].data.ptr;
    }
    if (front)
        host_pump(self->front, tunnel_on_front_event, self);
    flush_upstreams(self);
    for (int i = 0; i < self->ready_count; i++)
        if (self->ready[i].data.ptr && self->ready[i].data.ptr != self)
            tunnel_service(self->ready[i].data.ptr);
    self->ready_count = 0;
    if (ticks)
        tick(self);
    forwarder_flush(self);
    return ticks || other;
}
