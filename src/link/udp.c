#include "link/udp.h"

#include <stdlib.h>

#include "base/util.h"
#include "link/host.h"
#include "link/tap.h"

enum {
    CHANNELS = 2,
    LINGER_MS = 3000, /* how long a closed connection may take over its last messages */
    MAX_WAITING_BYTES = 1 << 20
};

typedef struct udp_conn {
    link_conn base;
    ENetPeer *peer;
    bool open;
    uint64_t linger_until_ms; /* 0 unless we closed it and it is not yet gone */
    uint32_t close_code;
    size_t backlog;
} udp_conn;

typedef struct udp {
    transport base;
    ENetHost *host;
    tap *tap;
    bool measured;
    bool dialled;
    udp_conn *conns; /* one for each of the host's peers */
    size_t lingering;
    uint64_t now_ms;
    const link_handlers *handlers;
    void *user;
} udp;

static udp *owner(const link_conn *conn)
{
    return (udp *)conn->via;
}

static void stop_lingering(udp *self, udp_conn *conn)
{
    self->lingering -= conn->linger_until_ms != 0;
    conn->linger_until_ms = 0;
}

static udp_conn *begin(udp *self, ENetPeer *peer)
{
    udp_conn *conn = &self->conns[peer->incomingPeerID];
    stop_lingering(self, conn);
    *conn = (udp_conn){.base.via = &self->base, .peer = peer, .open = true};
    address_format(&peer->address, conn->base.address);
    conn->base.loopback = address_is_loopback(&peer->address);
    return conn;
}

static void end(udp *self, udp_conn *conn)
{
    conn->open = false;
    if (self->tap)
        meter_forget(self->tap->meter, conn->peer);
}

static void on_connect(udp *self, udp_conn *conn, ENetPeer *peer)
{
    if (self->dialled && !conn->open) { /* a stranger who found our spare slot */
        enet_peer_reset(peer);
        return;
    }
    if (!self->dialled)
        begin(self, peer);
    host_disable_throttle(peer);
    if (self->measured)
        meter_follow(self->tap->meter, peer, self->now_ms);
    self->handlers->opened(self->user, &conn->base);
}

static void on_event(void *user, const ENetEvent *event)
{
    udp *self = user;
    udp_conn *conn = &self->conns[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        on_connect(self, conn, event->peer);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        const ENetPacket *packet = event->packet;
        if (conn->open && packet->dataLength > 0)
            self->handlers->received(self->user, &conn->base, packet->data, packet->dataLength);
        enet_packet_destroy(event->packet);
    } else if (conn->open) {
        end(self, conn);
        self->handlers->closed(self->user, &conn->base, event->data);
    } else {
        stop_lingering(self, conn);
    }
}

static void expire_lingering(udp *self)
{
    for (size_t i = 0; self->lingering && i < self->host->peerCount; i++) {
        udp_conn *conn = &self->conns[i];
        if (!conn->linger_until_ms)
            continue;
        ENetPeerState state = conn->peer->state;
        bool ours = state >= ENET_PEER_STATE_DISCONNECT_LATER;
        if (ours && self->now_ms < conn->linger_until_ms)
            continue;
        if (ours)
            enet_peer_disconnect_now(conn->peer, conn->close_code);
        stop_lingering(self, conn);
    }
}

static void udp_poll(transport *base, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    udp *self = (udp *)base;
    self->now_ms = now_ms;
    self->handlers = handlers;
    self->user = user;
    if (self->tap)
        tap_update(self->tap, now_ms);
    host_pump(self->host, on_event, self);
    expire_lingering(self);
}

static void udp_flush(transport *base)
{
    enet_host_flush(((udp *)base)->host);
}

static bool udp_closing(const transport *base)
{
    return ((const udp *)base)->lingering > 0;
}

static bool udp_idle(const transport *base)
{
    const udp *self = (const udp *)base;
    for (size_t i = 0; i < self->host->peerCount; i++)
        if (self->host->peers[i].state != ENET_PEER_STATE_DISCONNECTED)
            return false;
    return self->lingering == 0;
}

static void udp_destroy(transport *base)
{
    udp *self = (udp *)base;
    enet_host_flush(self->host);
    for (size_t i = 0; self->conns && i < self->host->peerCount; i++)
        enet_peer_disconnect_now(&self->host->peers[i], self->conns[i].close_code);
    tap_remove(self->tap);
    host_destroy(self->host);
    free(self->conns);
    free(self);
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
    udp *self = owner(base);
    if (!conn->open)
        return;
    end(self, conn);
    conn->close_code = code;
    conn->linger_until_ms = self->now_ms + LINGER_MS;
    self->lingering++;
    /* Unacknowledged pings would hold up a later disconnect for no gain. */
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
    const udp *self = owner(base);
    return self->tap ? meter_figures(self->tap->meter, ((const udp_conn *)base)->peer)
                     : pt_link_unknown();
}

static void udp_favour(link_conn *base, bool favoured)
{
    const udp *self = owner(base);
    if (self->tap)
        meter_favour(self->tap->meter, ((udp_conn *)base)->peer, favoured);
}

static bool udp_impair(link_conn *base, const pt_conditions *conditions)
{
    udp *self = owner(base);
    if (!self->tap)
        self->tap = tap_install(self->host);
    return self->tap && impairer_set(self->tap->impairer, ((udp_conn *)base)->peer, conditions);
}

/* Left to itself, ENet drops a silent peer on a fast link after five seconds. */
static void udp_outwait(link_conn *base, uint32_t silence_ms)
{
    uint32_t limit_ms = MIN(silence_ms, INT32_MAX) + ENET_PEER_TIMEOUT_MINIMUM;
    enet_peer_timeout(((udp_conn *)base)->peer, 0, limit_ms, limit_ms);
}

static const transport_ops ops = {.name = "udp",
                                  .poll = udp_poll,
                                  .flush = udp_flush,
                                  .closing = udp_closing,
                                  .idle = udp_idle,
                                  .destroy = udp_destroy,
                                  .send = udp_send,
                                  .close = udp_close,
                                  .backlog = udp_backlog,
                                  .figures = udp_figures,
                                  .favour = udp_favour,
                                  .impair = udp_impair,
                                  .outwait = udp_outwait};

/* Takes the host, on failure too. */
static udp *wrap(ENetHost *host, bool measured, pt_error *error)
{
    if (!host)
        return NULL;
    udp *self = calloc(1, sizeof *self);
    if (!self) {
        host_destroy(host);
        error_set(error, "out of memory");
        return NULL;
    }
    /* A first fragment makes ENet allocate the size that it claims, 32 MiB by default. */
    host->maximumPacketSize = LINK_MAX_RELIABLE;
    host->maximumWaitingData = MAX_WAITING_BYTES;
    *self = (udp){.base = {.ops = &ops, .socket = host->socket},
                  .host = host,
                  .tap = measured ? tap_install(host) : NULL,
                  .measured = measured,
                  .conns = calloc(host->peerCount, sizeof(udp_conn))};
    address_format(&host->address, self->base.address);
    if (self->conns && (self->tap || !measured))
        return self;
    udp_destroy(&self->base);
    error_set(error, "out of memory");
    return NULL;
}

transport *udp_listen(const char *address, size_t connections, bool measured, pt_error *error)
{
    ENetAddress bound;
    if (!address_resolve(address, &bound, error))
        return NULL;
    connections = MIN(connections, UDP_MAX_CONNECTIONS);
    udp *self = wrap(host_listen(&bound, connections, CHANNELS, error), measured, error);
    return self ? &self->base : NULL;
}

link_conn *udp_dial(const char *address, pt_error *error)
{
    ENetAddress server;
    if (!address_resolve(address, &server, error))
        return NULL;
    server = address_from_here(server);
    udp *self = wrap(host_for_dialling(&server, CHANNELS, error), false, error);
    if (!self)
        return NULL;
    self->dialled = true;
    ENetPeer *peer = host_connect(self->host, &server, CHANNELS, 0);
    if (peer)
        return &begin(self, peer)->base;
    udp_destroy(&self->base);
    error_set(error, "out of memory");
    return NULL;
}
