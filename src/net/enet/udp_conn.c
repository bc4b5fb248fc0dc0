#include "net/enet/udp_conn.h"

#include <stdlib.h>

#include "base/util.h"
#include "net/enet/host.h"

enum { TEND_MS = 250, MAX_WAITING_BYTES = 1 << 20 };

struct udp_conn {
    link_conn base;
    udp_host *owner;
    ENetPeer *peer;
    bool open;
    uint64_t silence_limit_ms;
    uint64_t audible_ms; /* when it was last found not to be silent */
    uint64_t closed_ms;
    bool lingering; /* we closed it, and it is not yet gone */
    uint32_t close_code;
    size_t backlog;
};

static void stop_lingering(udp_conn *conn)
{
    if (conn->lingering)
        conn->owner->lingering--;
    conn->lingering = false;
}

link_conn *udp_conn_begin(udp_host *self, ENetPeer *peer)
{
    udp_conn *conn = &self->conns[peer->incomingPeerID];
    stop_lingering(conn);
    *conn = (udp_conn){.base = {.via = self->via, .loopback = address_is_loopback(&peer->address)},
                       .owner = self,
                       .peer = peer,
                       .open = true,
                       .silence_limit_ms = LINK_TIMEOUT_MS,
                       .audible_ms = self->now_ms};
    address_format(&peer->address, conn->base.address);
    return &conn->base;
}

static void end(udp_conn *conn)
{
    conn->open = false;
    link_meter_forget(conn->owner->tap->meter, conn->peer);
}

static void on_connect(udp_host *self, udp_conn *conn, ENetPeer *peer)
{
    if (self->dialled && !conn->open) { /* a stranger who found our spare slot */
        enet_peer_reset(peer);
        return;
    }
    if (!self->dialled)
        udp_conn_begin(self, peer);
    host_disable_throttle(peer);
    peer_disable_timeout(peer);
    if (self->measured)
        link_meter_follow(self->tap->meter, peer, self->now_ms);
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
        end(conn);
        self->handlers->closed(self->user, &conn->base, event->data);
    } else {
        stop_lingering(conn);
    }
}

static uint64_t conn_silence(const link_conn *base)
{
    const udp_conn *conn = (const udp_conn *)base;
    return activity_silence_ms(conn->owner->tap->activity, conn->peer);
}

/* The slot may have gone to a newcomer meanwhile. */
static void tend_lingering(udp_conn *conn)
{
    bool ours = conn->peer->state >= ENET_PEER_STATE_DISCONNECT_LATER;
    if (ours && conn->owner->now_ms - conn->closed_ms < LINK_LINGER_MS)
        return;
    if (ours)
        enet_peer_disconnect_now(conn->peer, conn->close_code);
    stop_lingering(conn);
}

static void tend(udp_host *self)
{
    for (udp_conn *conn = self->conns; conn < self->conns + self->host->peerCount; conn++) {
        if (conn->lingering)
            tend_lingering(conn);
        if (!conn->open && !conn->lingering)
            continue;
        uint64_t silence_ms = conn_silence(&conn->base);
        if (silence_ms < LINK_SILENT_MS)
            conn->audible_ms = self->now_ms;
        /* ENet's clock is the wall clock, which can step forward. */
        silence_ms = MIN(silence_ms, self->now_ms - conn->audible_ms + LINK_SILENT_MS);
        if (conn->backlog && silence_ms < LINK_SILENT_MS)
            peer_limit_backoff(conn->peer);
        if (!conn->open || silence_ms < conn->silence_limit_ms)
            continue;
        end(conn);
        enet_peer_disconnect_now(conn->peer, LINK_LOST);
        self->handlers->closed(self->user, &conn->base, LINK_LOST);
    }
}

void udp_host_poll(udp_host *self, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    self->now_ms = now_ms;
    self->handlers = handlers;
    self->user = user;
    host_monitor_update(self->tap, now_ms);
    host_pump(self->host, on_event, self);
    if (self->half_open)
        half_open_expire(self->half_open, link_pending_timeout_ms(handlers));
    if (now_ms - self->tended_ms >= TEND_MS) {
        self->tended_ms = now_ms;
        tend(self);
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

bool udp_host_start(udp_host *self, abandoned_conns *tally)
{
    /* A first fragment makes ENet allocate the size that it claims, 32 MiB by default. */
    self->host->maximumPacketSize = LINK_MAX_RELIABLE;
    self->host->maximumWaitingData = MAX_WAITING_BYTES;
    self->conns = calloc(self->host->peerCount, sizeof(udp_conn));
    self->tap = self->conns ? host_monitor_install(self->host) : NULL;
    if (self->tap && !self->dialled)
        self->half_open = half_open_watch(self->host, self->tap->activity, tally, true);
    if (self->tap && (self->dialled || self->half_open))
        return true;
    udp_host_stop(self);
    return false;
}

void udp_host_stop(udp_host *self)
{
    enet_host_flush(self->host);
    for (size_t i = 0; self->conns && i < self->host->peerCount; i++)
        enet_peer_disconnect_now(&self->host->peers[i], self->conns[i].close_code);
    half_open_destroy(self->half_open);
    host_monitor_remove(self->tap);
    free(self->conns);
}

/* ENet frees a reliable packet when it is acknowledged, or when the connection is reset. */
static void ENET_CALLBACK on_packet_freed(ENetPacket *packet)
{
    udp_conn *conn = packet->userData;
    conn->backlog -= MIN(conn->backlog, packet->dataLength);
}

static bool conn_send(link_conn *base, delivery how, const void *data, size_t size)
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

static void conn_close(link_conn *base, uint32_t code)
{
    udp_conn *conn = (udp_conn *)base;
    if (!conn->open)
        return;
    end(conn);
    conn->close_code = code;
    conn->closed_ms = conn->owner->last_close_ms = conn->owner->now_ms;
    conn->lingering = true;
    conn->owner->lingering++;
    /* An ENet that reads a disconnect discards what it has not yet handed over, so the disconnect
     * waits until the last message is acknowledged. */
    if (conn->backlog)
        enet_peer_disconnect_later(conn->peer, code);
    else
        enet_peer_disconnect(conn->peer, code);
}

static size_t conn_backlog(const link_conn *base)
{
    return ((const udp_conn *)base)->backlog;
}

static pt_link conn_figures(const link_conn *base)
{
    const udp_conn *conn = (const udp_conn *)base;
    return link_meter_figures(conn->owner->tap->meter, conn->peer);
}

static void conn_favour(link_conn *base, bool favoured)
{
    const udp_conn *conn = (udp_conn *)base;
    link_meter_favour(conn->owner->tap->meter, conn->peer, favoured);
}

static bool conn_impair(link_conn *base, const pt_conditions *conditions)
{
    const udp_conn *conn = (udp_conn *)base;
    return link_simulator_set(conn->owner->tap->impairer, conn->peer, conditions);
}

static void conn_outwait(link_conn *base, uint32_t silence_ms)
{
    ((udp_conn *)base)->silence_limit_ms = (uint64_t)silence_ms + LINK_TIMEOUT_MS;
}

void udp_conn_offer(transport_ops *ops)
{
    ops->send = conn_send;
    ops->close = conn_close;
    ops->backlog = conn_backlog;
    ops->figures = conn_figures;
    ops->silence = conn_silence;
    ops->set_priority = conn_favour;
    ops->impair = conn_impair;
    ops->extend_timeout = conn_outwait;
}
