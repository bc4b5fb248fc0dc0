#include "gateway/proxy/tunnel.h"

#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "net/enet/activity.h"

enum {
    IDLE_SERVICE_MS = 100,
    RECOUNT_MS = 50,
    UPSTREAM_SOCKET_BUFFER = 1 << 20,
    LEAST_UNREADABLE = 2 /* one datagram could be an accident */
};

static void close_player(tunnel *self, uint32_t code)
{
    tunnel_side_close(&self->player, code, self->owner->now_ms);
    self->owner->front_unflushed = true;
}

/* A server leg that is still connecting is closed once it has delivered the early packets. */
static void close_server(tunnel *self, uint32_t code)
{
    if (self->server.state == TUNNEL_SIDE_CONNECTING)
        self->server.close_code = code;
    tunnel_side_close(&self->server, code, self->owner->now_ms);
    tunnel_needs_flush(self);
}

static void report_end(tunnel *self, tunnel_ending ending)
{
    void *data = self->data;
    self->data = NULL;
    if (data)
        self->owner->config.handlers->ended(self->owner->config.user, data, &ending);
}

void tunnel_close(tunnel *self, uint32_t code)
{
    self->data = NULL;
    close_player(self, code);
    close_server(self, 0);
}

void tunnel_fail(tunnel *self, tunnel_side *faulty, tunnel_ending ending)
{
    report_end(self, ending);
    if (faulty)
        tunnel_side_drop(faulty, 0);
    tunnel_close(self, self->owner->config.unreachable_code);
}

static void on_established(tunnel *self)
{
    const forwarder_config *config = &self->owner->config;
    health_note_accepted(self->owner, self->crc32);
    /* This discards the acknowledgement that would complete the server's side of the handshake. */
    if (self->is_probe) {
        tunnel_side_drop(&self->server, 0);
        return;
    }
    self->server.state = TUNNEL_SIDE_OPEN;
    tunnel_send_early_packets(self);
    if (self->data)
        config->handlers->established(config->user, self->data);
    else
        close_server(self, self->server.close_code);
}

static void on_upstream_event(void *user, const ENetEvent *event)
{
    tunnel *self = user;
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        tunnel_on_packet(self, false, event);
    } else if (event->type == ENET_EVENT_TYPE_CONNECT) {
        on_established(self);
    } else {
        tunnel_side_forget(&self->server);
        report_end(self, (tunnel_ending){.why = END_SERVER, .code = event->data});
        close_player(self, event->data);
    }
}

void tunnel_service(tunnel *self)
{
    host_pump(self->upstream, on_upstream_event, self);
    self->serviced_ms = self->owner->now_ms;
}

static void close_upstream_host(tunnel *self)
{
    if (!self->upstream)
        return;
    intercept_remove(&self->filter.hook);
    host_destroy(self->upstream);
    self->upstream = NULL;
    self->server.peer = NULL;
}

/* With no address for the server, the leg waits for tunnel_redial(). */
static bool dial(tunnel *self)
{
    forwarder *owner = self->owner;
    struct epoll_event wanted = {.events = EPOLLIN, .data.ptr = self};
    self->server.state = TUNNEL_SIDE_CONNECTING;
    self->server.waiting_ms = owner->now_ms;
    if (owner->upstream.port == 0)
        return true;
    self->upstream = host_for_dialling(&owner->upstream, self->channels, NULL);
    if (!self->upstream ||
        !filter_upstream_host(&self->filter, owner, self->upstream, self->crc32) ||
        epoll_ctl(owner->poller, EPOLL_CTL_ADD, self->upstream->socket, &wanted) != 0)
        return false;
    enet_socket_set_option(self->upstream->socket, ENET_SOCKOPT_RCVBUF, UPSTREAM_SOCKET_BUFFER);
    ENetPeer *peer =
        host_connect(self->upstream, &owner->upstream, self->channels, self->connect_data);
    if (!peer)
        return false;
    peer_disable_timeout(peer);
    peer->data = self;
    self->server.peer = peer;
    tunnel_needs_flush(self);
    return true;
}

void tunnel_redial(tunnel *self)
{
    close_upstream_host(self);
    if (!dial(self))
        tunnel_fail(self, &self->server, (tunnel_ending){.why = END_NO_SOCKET});
}

static tunnel *add_tunnel(forwarder *owner, size_t channels, uint32_t connect_data, bool crc32)
{
    tunnel *self = xcheck(malloc(sizeof *self));
    *self = (tunnel){
        .owner = owner, .channels = channels, .connect_data = connect_data, .crc32 = crc32};
    DL_APPEND(owner->tunnels, self);
    return self;
}

tunnel *tunnel_open_own(forwarder *owner, uint32_t connect_data, void *data)
{
    tunnel *self = add_tunnel(owner, owner->config.channels, connect_data, owner->health.crc32);
    if (!dial(self)) {
        tunnel_side_drop(&self->server, 0);
        return NULL;
    }
    self->data = data;
    return self;
}

tunnel *tunnel_open_probe(forwarder *owner, bool crc32)
{
    tunnel *self = add_tunnel(owner, owner->config.channels, 0, crc32);
    self->is_probe = true;
    tunnel_redial(self);
    return self;
}

static void on_player_gone(tunnel *self, uint32_t code)
{
    tunnel_side_forget(&self->player);
    if (self->data)
        close_server(self, code);
    report_end(self, (tunnel_ending){.why = END_PLAYER, .code = code});
}

static void on_player_arrived(forwarder *owner, ENetPeer *peer, uint32_t connect_data)
{
    tunnel *self =
        add_tunnel(owner, peer->channelCount, connect_data, peer->host->checksum != NULL);
    self->player =
        (tunnel_side){.peer = peer, .state = TUNNEL_SIDE_OPEN, .heard_ms = owner->now_ms};
    peer->data = self;
    peer_disable_timeout(peer);
    self->data = owner->config.handlers->arrived(owner->config.user, self, peer, connect_data);
    if (!self->data) {
        close_player(self, owner->config.unreachable_code);
    } else if (owner->capacity < owner->config.players &&
               owner->player_sockets >= owner->capacity) {
        tunnel_fail(self, NULL, (tunnel_ending){.why = END_NO_SOCKET});
    } else {
        self->is_counted = true;
        owner->player_sockets++;
        tunnel_redial(self);
    }
}

void tunnel_on_front_event(void *user, const ENetEvent *event)
{
    tunnel *self = event->peer->data;
    if (event->type == ENET_EVENT_TYPE_RECEIVE && self)
        tunnel_on_packet(self, true, event);
    else if (event->type == ENET_EVENT_TYPE_RECEIVE)
        enet_packet_destroy(event->packet);
    else if (self)
        on_player_gone(self, event->data);
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        on_player_arrived(user, event->peer, event->data);
}

/* ENet acknowledges neither an oversize packet nor what it cannot read, so the sender would resend
 * them until it timed out. */
static void check_datagrams(tunnel *self, tunnel_side *side)
{
    const forwarder_config *config = &self->owner->config;
    bool from_player = side == &self->player;
    if (side->state == TUNNEL_SIDE_GONE)
        return;
    if (side->unreadable >= LEAST_UNREADABLE && !side->range_coded) {
        tunnel_fail(
            self, side,
            (tunnel_ending){.why = from_player ? END_PLAYER_COMPRESSOR : END_SERVER_COMPRESSOR});
    } else if (side->oversize_reliable && self->data) {
        tunnel_fail(self, NULL,
                    (tunnel_ending){.why = from_player ? END_PLAYER_OVERSIZE : END_SERVER_OVERSIZE,
                                    .packet_size = side->oversize_reliable,
                                    .buffer_size = config->buffer_bytes});
    } else if (side->oversize_unreliable && self->data && !self->oversize_reported) {
        self->oversize_reported = true;
        config->handlers->oversize(config->user, self->data, from_player,
                                   side->oversize_unreliable);
    }
}

/* The socket is given back without waiting for a player who is slow to leave. */
static void release_socket(tunnel *self)
{
    close_upstream_host(self);
    self->owner->player_sockets -= self->is_counted;
    self->is_counted = false;
}

bool tunnel_tick(tunnel *self)
{
    uint64_t now_ms = self->owner->now_ms;
    tunnel_side *server = &self->server;
    /* ENet resends and pings only when it is serviced. */
    bool waiting = server->state != TUNNEL_SIDE_OPEN || server->backlog;
    if (server->peer && (waiting || now_ms - self->serviced_ms >= IDLE_SERVICE_MS))
        tunnel_service(self);
    check_datagrams(self, &self->player);
    check_datagrams(self, server);
    tunnel_check_timeouts(self);
    if (now_ms - self->recounted_ms >= RECOUNT_MS) {
        self->recounted_ms = now_ms;
        tunnel_side_recount_waiting(server);
        tunnel_side_recount_waiting(&self->player);
    }
    if (server->state == TUNNEL_SIDE_GONE)
        release_socket(self);
    return server->state == TUNNEL_SIDE_GONE && self->player.state == TUNNEL_SIDE_GONE &&
           !self->unflushed;
}

void tunnel_free(tunnel *self)
{
    tunnel_side_drop(&self->player, self->player.close_code);
    tunnel_side_drop(&self->server, self->server.close_code);
    release_socket(self);
    if (self->is_probe)
        self->owner->health.probes[self->crc32] = NULL;
    DL_DELETE(self->owner->tunnels, self);
    free(self);
}
