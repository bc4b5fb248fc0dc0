#include "gateway/tunnel.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/must.h"

enum {
    SHED_ABOVE_BYTES = 512 * 1024, /* behind this much, unreliable packets would only be stale */
    QUIET_PACKETS_PER_TICK = 16,
    IDLE_SERVICE_MS = 100,
    RECOUNT_MS = 50,
    SILENT_MS = 2500,
    UPSTREAM_LEAST_TIMEOUT_MS = 5000,
    UPSTREAM_MOST_TIMEOUT_MS = 10000
};

static void needs_flush(tunnel *self, bool to_player)
{
    forwarder *owner = self->owner;
    owner->front_unflushed |= to_player;
    if (to_player || self->unflushed || !self->upstream)
        return;
    self->unflushed = true;
    self->next_unflushed = owner->unflushed;
    owner->unflushed = self;
}

static void close_player(tunnel *self, uint32_t code)
{
    leg_close(&self->player, code, self->owner->now_ms);
    needs_flush(self, true);
}

/* A server leg that is still connecting is closed once it has delivered the early packets. */
static void close_server(tunnel *self, uint32_t code)
{
    if (self->server.state == LEG_CONNECTING)
        self->server.close_code = code;
    leg_close(&self->server, code, self->owner->now_ms);
    needs_flush(self, false);
}

static void report_end(tunnel *self, tunnel_end why, uint32_t code)
{
    void *data = self->data;
    self->data = NULL;
    if (data)
        self->owner->config.handlers->ended(self->owner->config.user, data, why, code);
}

static void give_up_upstream(tunnel *self, tunnel_end why)
{
    report_end(self, why, 0);
    leg_drop(&self->server, 0);
    close_player(self, self->owner->config.unreachable_code);
}

void tunnel_close(tunnel *self, uint32_t code)
{
    self->data = NULL;
    close_player(self, code);
    close_server(self, 0);
}

bool tunnel_reaches(const tunnel *self, bool to_player, uint8_t channel)
{
    const leg *to = to_player ? &self->player : &self->server;
    return to->state == LEG_OPEN && channel < to->peer->channelCount;
}

void tunnel_send(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet)
{
    leg_send(to_player ? &self->player : &self->server, channel, packet);
    needs_flush(self, to_player);
}

static void keep_early(tunnel *self, uint8_t channel, ENetPacket *packet)
{
    *PUSH(self->early, self->early_count) = (early_packet){packet, channel};
    self->early_bytes += packet_cost(packet);
    if (self->early_bytes > MAX_EARLY_BYTES)
        give_up_upstream(self, END_EARLY_FLOOD);
}

static void pass_on(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet)
{
    const forwarder_config *config = &self->owner->config;
    leg *to = to_player ? &self->player : &self->server;
    bool reliable = packet->flags & ENET_PACKET_FLAG_RELIABLE;
    if (to->state == LEG_CONNECTING) {
        keep_early(self, channel, packet);
        return;
    }
    if (tunnel_reaches(self, to_player, channel) &&
        to->backlog <= (reliable ? config->buffer_bytes : SHED_ABOVE_BYTES)) {
        tunnel_send(self, to_player, channel, packet);
        return;
    }
    enet_packet_destroy(packet);
    if (to->state != LEG_OPEN || !self->data)
        return;
    if (channel >= to->peer->channelCount) {
        config->handlers->undeliverable(config->user, self->data, channel, to->peer->channelCount);
    } else if (reliable) {
        report_end(self, to_player ? END_PLAYER_STALLED : END_SERVER_STALLED, 0);
        leg_drop(to, 0);
        tunnel_close(self, config->unreachable_code);
    }
}

/* While there is little to do, a packet need not wait to be read. It has to be the last that its
 * sender has waiting, so that those which came in one datagram leave in one. */
static bool can_go_first(const tunnel *self, bool from_player, const ENetEvent *event)
{
    const forwarder *owner = self->owner;
    const leg *to = from_player ? &self->server : &self->player;
    return self->data && !(from_player && owner->config.screens_players) &&
           owner->packets_this_tick <= QUIET_PACKETS_PER_TICK &&
           enet_list_empty(&event->peer->dispatchedCommands) &&
           tunnel_reaches(self, !from_player, event->channelID) && to->backlog <= SHED_ABOVE_BYTES;
}

static void send_then_inspect(tunnel *self, bool from_player, uint8_t channel, ENetPacket *packet)
{
    const forwarder_config *config = &self->owner->config;
    packet->referenceCount++;
    tunnel_send(self, !from_player, channel, packet);
    forwarder_flush(self->owner);
    config->handlers->inspect(config->user, self->data, from_player, channel, packet);
    if (--packet->referenceCount == 0)
        enet_packet_destroy(packet);
}

static void on_packet(tunnel *self, bool from_player, const ENetEvent *event)
{
    const forwarder_config *config = &self->owner->config;
    self->owner->packets_this_tick++;
    if (can_go_first(self, from_player, event))
        send_then_inspect(self, from_player, event->channelID, event->packet);
    else if (self->data && config->handlers->inspect(config->user, self->data, from_player,
                                                     event->channelID, event->packet))
        pass_on(self, !from_player, event->channelID, event->packet);
    else
        enet_packet_destroy(event->packet);
}

static void on_established(tunnel *self)
{
    const forwarder_config *config = &self->owner->config;
    self->server.state = LEG_OPEN;
    enet_peer_timeout(self->server.peer, 0, UPSTREAM_LEAST_TIMEOUT_MS, UPSTREAM_MOST_TIMEOUT_MS);
    for (size_t i = 0; i < self->early_count; i++)
        pass_on(self, false, self->early[i].channel, self->early[i].packet);
    self->early_count = 0;
    if (self->data)
        config->handlers->established(config->user, self->data);
    else
        close_server(self, self->server.close_code);
}

static void on_upstream_event(void *user, const ENetEvent *event)
{
    tunnel *self = user;
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        on_packet(self, false, event);
    } else if (event->type == ENET_EVENT_TYPE_CONNECT) {
        if (self->server.state == LEG_CONNECTING)
            on_established(self);
        else /* a stranger who found the slot free */
            enet_peer_reset(event->peer);
    } else {
        /* A timeout is a disconnect with data 0; only the silence before it tells them apart. */
        bool silent = self->upstream->totalReceivedPackets == 0 && event->data == 0 &&
                      self->owner->now_ms - self->heard_ms > SILENT_MS;
        self->server.state = LEG_GONE;
        report_end(self, silent ? END_SILENT : END_SERVER, event->data);
        close_player(self, silent ? self->owner->config.unreachable_code : event->data);
    }
}

void tunnel_service(tunnel *self)
{
    self->upstream->totalReceivedPackets = 0;
    host_pump(self->upstream, on_upstream_event, self);
    self->serviced_ms = self->owner->now_ms;
    if (self->upstream->totalReceivedPackets)
        self->heard_ms = self->serviced_ms;
}

static bool dial(tunnel *self, size_t channels, uint32_t connect_data)
{
    forwarder *owner = self->owner;
    struct epoll_event wanted = {.events = EPOLLIN, .data.ptr = self};
    self->upstream = host_for_dialling(&owner->config.upstream, channels, NULL);
    if (!self->upstream || !forwarder_prepare_host(owner, self->upstream) ||
        epoll_ctl(owner->poller, EPOLL_CTL_ADD, self->upstream->socket, &wanted) != 0)
        return false;
    self->server.peer =
        host_connect(self->upstream, &owner->config.upstream, channels, connect_data);
    self->server.state = self->server.peer ? LEG_CONNECTING : LEG_GONE;
    self->server.deadline_ms = owner->now_ms + UPSTREAM_CONNECT_MS;
    self->heard_ms = owner->now_ms;
    needs_flush(self, false);
    return self->server.peer;
}

static tunnel *add_tunnel(forwarder *owner)
{
    tunnel *self = must(calloc(1, sizeof *self));
    self->owner = owner;
    DL_APPEND(owner->tunnels, self);
    return self;
}

tunnel *tunnel_open_own(forwarder *owner, uint32_t connect_data, void *data)
{
    tunnel *self = add_tunnel(owner);
    if (!dial(self, owner->config.channels, connect_data))
        return NULL;
    self->data = data;
    return self;
}

static void on_player_gone(tunnel *self, uint32_t code)
{
    self->player.peer->data = NULL;
    self->player.state = LEG_GONE;
    if (self->data)
        close_server(self, code);
    report_end(self, END_PLAYER, code);
}

static void on_player_arrived(forwarder *owner, ENetPeer *peer, uint32_t connect_data)
{
    tunnel *self = add_tunnel(owner);
    self->player = (leg){.peer = peer, .state = LEG_OPEN};
    peer->data = self;
    self->data = owner->config.handlers->arrived(owner->config.user, self, peer, connect_data);
    if (!self->data)
        close_player(self, owner->config.unreachable_code);
    else if (!dial(self, peer->channelCount, connect_data))
        give_up_upstream(self, END_NO_SOCKET);
}

void tunnel_on_front_event(void *user, const ENetEvent *event)
{
    tunnel *self = event->peer->data;
    if (event->type == ENET_EVENT_TYPE_RECEIVE && self)
        on_packet(self, true, event);
    else if (event->type == ENET_EVENT_TYPE_RECEIVE)
        enet_packet_destroy(event->packet);
    else if (self)
        on_player_gone(self, event->data);
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        on_player_arrived(user, event->peer, event->data);
}

static void expire(leg *one, uint64_t now_ms)
{
    if (one->state == LEG_CLOSING && now_ms >= one->deadline_ms)
        leg_drop(one, one->close_code);
}

bool tunnel_tick(tunnel *self)
{
    uint64_t now_ms = self->owner->now_ms;
    leg *server = &self->server;
    /* ENet resends and pings only when it is serviced. */
    bool waiting = server->state != LEG_OPEN || server->backlog;
    if (server->state != LEG_GONE && (waiting || now_ms - self->serviced_ms >= IDLE_SERVICE_MS))
        tunnel_service(self);
    if (server->state == LEG_CONNECTING && now_ms >= server->deadline_ms)
        give_up_upstream(self, END_UNREACHABLE);
    expire(server, now_ms);
    expire(&self->player, now_ms);
    if (now_ms - self->recounted_ms >= RECOUNT_MS) {
        self->recounted_ms = now_ms;
        leg_recount_waiting(server);
        leg_recount_waiting(&self->player);
    }
    return server->state == LEG_GONE && self->player.state == LEG_GONE && !self->unflushed;
}

void tunnel_free(tunnel *self)
{
    leg_drop(&self->player, self->player.close_code);
    leg_drop(&self->server, self->server.close_code);
    host_destroy(self->upstream);
    for (size_t i = 0; i < self->early_count; i++)
        enet_packet_destroy(self->early[i].packet);
    free(self->early);
    DL_DELETE(self->owner->tunnels, self);
    free(self);
}
