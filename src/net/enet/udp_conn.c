#include "net/enet/udp_conn.h"

#include <stdlib.h>

#include "base/util.h"
#include "net/enet/host.h"

enum { TICK_MS = 250, MAX_WAITING_BYTES = 1 << 20 };

struct udp_conn {
    link_conn base;
    udp_host *parent;
    ENetPeer *peer;
    bool open;
    uint64_t silence_limit_ms;
    uint64_t last_active_ms; /* when a tick last found it not silent */
    uint64_t closed_ms;
    bool lingering; /* we closed it, and ENet is still disconnecting */
    uint32_t close_code;
    size_t backlog;
};

static void stop_lingering(udp_conn *conn)
{
    if (conn->lingering)
        conn->parent->lingering--;
    conn->lingering = false;
}

link_conn *udp_conn_start(udp_host *self, ENetPeer *peer)
{
    udp_conn *conn = &self->conns[peer->incomingPeerID];
    stop_lingering(conn);
    *conn = (udp_conn){.base = {.via = self->via, .loopback = address_is_loopback(&peer->address)},
                       .parent = self,
                       .peer = peer,
                       .open = true,
                       .silence_limit_ms = LINK_TIMEOUT_MS,
                       .last_active_ms = self->now_ms};
    address_format(&peer->address, conn->base.address);
    return &conn->base;
}

static void mark_closed(udp_conn *conn)
{
    conn->open = false;
    link_meter_forget(conn->parent->monitor->meter, conn->peer);
}

static void on_connect(udp_host *self, udp_conn *conn, ENetPeer *peer)
{
    if (self->dialled && !conn->open) { /* someone connected to our dialling host */
        enet_peer_reset(peer);
        return;
    }
    if (!self->dialled)
        udp_conn_start(self, peer);
    peer_disable_throttle(peer);
    peer_disable_timeout(peer);
    if (self->measured)
        link_meter_follow(self->monitor->meter, peer, self->now_ms);
    self->handlers->opened(self->user, &conn->base);
}

static void on_event(void *user, const ENetEvent *event)
{
    udp_host *self = user;
    udp_conn *conn = &self->conns[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        on_connect(self, conn, event->peer);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        const ENetPacket *packet = event->packet;
        if (conn->open && packet->dataLength > 0)
            self->handlers->received(self->user, &conn->base, packet->data, packet->dataLength);
        enet_packet_destroy(event->packet);
    } else if (conn->open) {
        mark_closed(conn);
        self->handlers->closed(self->user, &conn->base, event->data);
    } else {
        stop_lingering(conn);
    }
}

static uint64_t udp_silence(const link_conn *base)
{
    const udp_conn *conn = (const udp_conn *)base;
    return activity_silence_ms(conn->parent->monitor->activity, conn->peer);
}

/* ENet may have reused the slot since we closed the connection. */
static void check_lingering(udp_conn *conn)
{
    bool ours = conn->peer->state >= ENET_PEER_STATE_DISCONNECT_LATER;
    if (ours && conn->parent->now_ms - conn->closed_ms < LINK_LINGER_MS)
        return;
    if (ours)
        enet_peer_disconnect_now(conn->peer, conn->close_code);
    stop_lingering(conn);
}

static void tick(udp_host *self)
{
    for (udp_conn *conn = self->conns; conn < self->conns + self->host->peerCount; conn++) {
        if (conn->lingering)
            check_lingering(conn);
        if (!conn->open && !conn->lingering)
            continue;
        uint64_t silence_ms = udp_silence(&conn->base);
        if (silence_ms < LINK_SILENT_MS)
            conn->last_active_ms = self->now_ms;
        /* ENet's clock is the wall clock, which can jump forward. */
        silence_ms = MIN(silence_ms, self->now_ms - conn->last_active_ms + LINK_SILENT_MS);
        if (conn->backlog && silence_ms < LINK_SILENT_MS)
            peer_limit_backoff(conn->peer);
        if (!conn->open || silence_ms < conn->silence_limit_ms)
            continue;
        mark_closed(conn);
        enet_peer_disconnect_now(conn->peer, LINK_LOST);
        self->handlers->closed(self->user, &conn->base, LINK_LOST);
    }
}

void udp_host_poll(udp_host *self, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    self->now_ms = now_ms;
    self->handlers = handlers;
    self->user = user;
    host_monitor_update(self->monitor, now_ms);
    host_pump(self->host, on_event, self);
    if (self->half_open)
        half_open_expire(self->half_open, link_pending_timeout_ms(handlers));
    if (now_ms - self->ticked_ms >= TICK_MS) {
        self->ticked_ms = now_ms;
        tick(self);
    }
}

bool udp_host_closing(const udp_host *self)
{
    if (!self->lingering || self->now_ms - self->last_close_ms >= LINK_CLOSING_MS)
        return false;
    for (const udp_conn *conn = self->conns; conn < self->conns + self->host->peerCount; conn++)
        if (conn->lingering && self->now_ms - conn->closed_ms < LINK_CLOSING_MS &&
            conn->peer->state >= ENET_PEER_STATE_DISCONNECT_LATER)
            return true;
    return false;
}

bool udp_host_start(udp_host *self, abandoned_conns *abandoned)
{
    /* A first fragment makes ENet allocate the size that it claims, 32 MiB by default. */
    self->host->maximumPacketSize = LINK_MAX_RELIABLE;
    self->host->maximumWaitingData = MAX_WAITING_BYTES;
    self->conns = calloc(self->host->peerCount, sizeof(udp_conn));
    self->monitor = self->conns ? host_monitor_install(self->host) : NULL;
    if (self->monitor && !self->dialled)
        self->half_open = half_open_create(self->host, self->monitor->activity, abandoned, true);
    if (self->monitor && (self->dialled || self->half_open))
        return true;
    udp_host_stop(self);
    return false;
}

void udp_host_stop(udp_host *self)
{
    enet_host_flush(self->host);
    for (size_t i = 0; self->conns && i < self->host->peerCount; i++)
        enet_peer_disconnect_now(&self->host->peers[i], self->conns[i].close_code);
    intercept_destroy(self->half_open);
    host_monitor_remove(self->monitor);
    free(self->conns);
}

/* ENet frees a reliable packet when it is acknowledged, or when the connection is reset. */
static void ENET_CALLBACK on_packet_freed(ENetPacket *packet)
{
    udp_conn *conn = packet->userData;
    conn->backlog -= MIN(conn->backlog, packet->dataLength);
}

static bool udp_send(link_conn *base, delivery how, const void *data, size_t size)
{
    udp_conn *conn = (udp_conn *)base;
    bool reliable = how == DELIVER_RELIABLE;
    if (!conn->open || size > (reliable ? LINK_MAX_RELIABLE : LINK_MAX_LATEST))
        return false;
    ENetPacket *packet = enet_packet_create(
        data, size, reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
    if (!packet)
        return false;
    if (enet_peer_send(conn->peer, reliable ? 0 : 1, packet) != 0) {
        enet_packet_destroy(packet);
        return false;
    }
    if (reliable) {
        packet->userData = conn;
        packet->freeCallback = on_packet_freed;
        conn->backlog += size;
    }
    return true;
}

static void udp_close(link_conn *base, uint32_t code)
{
    udp_conn *conn = (udp_conn *)base;
    if (!conn->open)
        return;
    mark_closed(conn);
    conn->close_code = code;
    conn->closed_ms = conn->parent->last_close_ms = conn->parent->now_ms;
    conn->lingering = true;
    conn->parent->lingering++;
    /* On a disconnect, the other ENet discards packets that it has not yet delivered, so we wait
     * until the last message is acknowledged. */
    if (conn->backlog)
        enet_peer_disconnect_later(conn->peer, code);
    else
        enet_peer_disconnect(conn->peer, code);
}

static size_t udp_backlog(const link_conn *base)
{
    return ((const udp_conn *)base)->backlog;
}

static pt_link udp_figures(const link_conn *base)
{
    const udp_conn *conn = (const udp_conn *)base;
    return link_meter_figures(conn->parent->monitor->meter, conn->peer);
}

static void udp_set_priority(link_conn *base, bool priority)
{
    const udp_conn *conn = (udp_conn *)base;
    link_meter_favour(conn->parent->monitor->meter, conn->peer, priority);
}

static bool udp_impair(link_conn *base, const pt_conditions *conditions)
{
    const udp_conn *conn = (udp_conn *)base;
    return link_simulator_set(conn->parent->monitor->impairer, conn->peer, conditions);
}

static void udp_extend_timeout(link_conn *base, uint32_t silence_ms)
{
    ((udp_conn *)base)->silence_limit_ms = (uint64_t)silence_ms + LINK_TIMEOUT_MS;
}

void udp_conn_set_ops(transport_ops *ops)
{
    ops->send = udp_send;
    ops->close = udp_close;
    ops->backlog = udp_backlog;
    ops->figures = udp_figures;
    ops->silence = udp_silence;
    ops->set_priority = udp_set_priority;
    ops->impair = udp_impair;
    ops->extend_timeout = udp_extend_timeout;
}
