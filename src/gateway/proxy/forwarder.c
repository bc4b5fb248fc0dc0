#include "gateway/proxy/forwarder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "app/wait.h"
#include "app/xalloc.h"
#include "gateway/proxy/tunnel.h"
#include "os/clock.h"
#include "os/error.h"
#include "os/socket.h"

enum { TICK_MS = 10, EMPTY_TICK_MS = 50, LEAST_STALL_MS = 1000 };
enum { CROWD = 128, BUSY_PACKETS_PER_TICK = 64, LONGEST_TURN_GAP_US = 1000 };

/* Under a very low limit, players get half of what is free. */
static void measure_capacity(forwarder *self)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    size_t wanted = self->config.players + RESERVED_DESCRIPTORS;
    size_t unused = 0;
    size_t descriptor = 0;
    getrlimit(RLIMIT_NOFILE, &limit);
    for (; unused < wanted && descriptor < limit.rlim_cur; descriptor++)
        unused += fcntl((int)descriptor, F_GETFD) < 0;
    self->limit_needed = descriptor + wanted - unused;
    self->capacity = MIN(unused - MIN(RESERVED_DESCRIPTORS, unused / 2), self->config.players);
}

size_t forwarder_capacity(const forwarder *self, size_t *limit_needed)
{
    *limit_needed = self->limit_needed;
    return self->capacity;
}

/* A socket's tag is its tunnel; the forwarder itself for the players' port; NULL for another's. */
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
    forwarder *self = xcheck(calloc(1, sizeof *self));
    socket_raise_limit();
    self->config = *config;
    self->now_ms = pt_now_ms();
    self->health.crc32 = config->crc32;
    self->range_coder = xcheck(enet_range_coder_create());
    self->poller = epoll_create1(EPOLL_CLOEXEC);
    bool listening = front_open(self, error);
    measure_capacity(self);
    if (listening && wait_for(self, listener_source(self->listener).socket, self))
        return self;
    if (listening)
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
    front_close(self);
    enet_range_coder_destroy(self->range_coder);
    if (self->poller >= 0)
        close(self->poller);
    free(self);
}

ENetAddress forwarder_address(const forwarder *self)
{
    return listener_address(self->listener);
}

void forwarder_set_upstream(forwarder *self, const ENetAddress *address)
{
    self->upstream = *address;
    for (tunnel *one = self->tunnels; one; one = one->next)
        if (one->server.state == TUNNEL_SIDE_CONNECTING)
            tunnel_redial(one);
}

bool forwarder_idle(const forwarder *self)
{
    for (const tunnel *one = self->tunnels; one; one = one->next)
        if (!one->is_probe)
            return false;
    return true;
}

/* ENet visits every player in each turn, so with a turn for each packet the cost would grow with
 * the square of the players. A busy crowd's turns are kept a microsecond apart for each of them. */
static uint64_t choose_turn_gap_us(const forwarder *self, size_t slots)
{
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
        tunnel *one = self->unflushed;
        self->front_unflushed |= tunnel_side_feed(&one->player);
        tunnel_side_feed(&one->server);
        if (one->upstream)
            enet_host_flush(one->upstream);
        one->unflushed = false;
    }
}

void forwarder_flush(forwarder *self)
{
    flush_upstreams(self);
    if (self->front_unflushed)
        front_flush(self);
    self->front_unflushed = false;
}

static void tick(forwarder *self)
{
    for (tunnel *one = self->tunnels, *next; one; one = next) {
        next = one->next;
        if (tunnel_tick(one))
            tunnel_free(one);
    }
    health_tick(self);
    self->turn_gap_us = choose_turn_gap_us(self, front_tick(self));
    self->packets_this_tick = 0;
    self->next_tick_ms = self->now_ms + (self->tunnels ? TICK_MS : EMPTY_TICK_MS);
}

static void note_time(forwarder *self, uint64_t now_ms)
{
    uint64_t gap_ms = now_ms - self->now_ms;
    self->now_ms = now_ms;
    if (gap_ms < LEAST_STALL_MS)
        return;
    self->resumed_ms = now_ms;
    for (tunnel *one = self->tunnels; one; one = one->next)
        tunnel_note_stall(one, gap_ms);
    self->config.handlers->stalled(self->config.user, gap_ms);
}

/* A host is flushed before it is next serviced, where ENet might throttle what is queued. */
bool forwarder_work(forwarder *self, uint64_t now_ms)
{
    bool ticks = now_ms >= self->next_tick_ms;
    bool front = ticks;
    bool other = false;
    note_time(self, now_ms);
    for (int i = 0; i < self->ready_count; i++) {
        front |= self->ready[i].data.ptr == self;
        other |= !self->ready[i].data.ptr;
    }
    if (front)
        front_service(self);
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
