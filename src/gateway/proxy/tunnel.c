#include "gateway/proxy/tunnel.h"

#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"

enum {
    MAX_EARLY_BYTES = 1 << 20,
    SHED_ABOVE_BYTES = 512 * 1024, /* above this backlog, unreliable packets would arrive stale */
    QUIET_PACKETS_PER_TICK = 16
};

tunnel *tunnel_create(forwarder *proxy, size_t channels, uint32_t connect_data, bool crc32)
{
    tunnel *self = xmalloc(sizeof *self);
    *self = (tunnel){
        .proxy = proxy, .channels = channels, .connect_data = connect_data, .crc32 = crc32};
    DL_APPEND(proxy->tunnels, self);
    return self;
}

void tunnel_needs_flush(tunnel *self)
{
    if (self->unflushed)
        return;
    self->unflushed = true;
    self->next_unflushed = self->proxy->unflushed;
    self->proxy->unflushed = self;
}

void tunnel_flush_upstreams(forwarder *proxy)
{
    for (; proxy->unflushed; proxy->unflushed = proxy->unflushed->next_unflushed) {
        tunnel *one = proxy->unflushed;
        proxy->players_unflushed |= tunnel_side_feed(&one->player);
        tunnel_side_feed(&one->server);
        if (one->upstream)
            enet_host_flush(one->upstream);
        one->unflushed = false;
    }
}

void tunnel_flush_all(forwarder *proxy)
{
    tunnel_flush_upstreams(proxy);
    for (size_t i = 0; proxy->players_unflushed && i < proxy->player_host_count; i++)
        enet_host_flush(proxy->player_hosts[i].host);
    proxy->players_unflushed = false;
}

bool tunnel_reaches(const tunnel *self, bool to_player, uint8_t channel)
{
    const tunnel_side *to = to_player ? &self->player : &self->server;
    return to->state == TUNNEL_SIDE_OPEN && channel < to->peer->channelCount;
}

void tunnel_send(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet)
{
    tunnel_side_send(to_player ? &self->player : &self->server, channel, packet);
    if (to_player)
        self->proxy->players_unflushed = true;
    else
        tunnel_needs_flush(self);
}

static void send_or_drop(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet)
{
    const forwarder_config *config = &self->proxy->config;
    tunnel_side *to = to_player ? &self->player : &self->server;
    bool reliable = packet->flags & ENET_PACKET_FLAG_RELIABLE;
    if (to->state == TUNNEL_SIDE_CONNECTING) {
        tunnel_side_send(to, channel, packet);
        if (to->backlog > MAX_EARLY_BYTES)
            tunnel_fail(self, to, (tunnel_ending){.why = END_EARLY_FLOOD});
        return;
    }
    if (tunnel_reaches(self, to_player, channel) &&
        to->backlog <= (reliable ? config->buffer_bytes : SHED_ABOVE_BYTES)) {
        tunnel_send(self, to_player, channel, packet);
        return;
    }
    enet_packet_destroy(packet);
    /* ENet has no channels for a peer whose disconnect is about to be reported. */
    if (to->state != TUNNEL_SIDE_OPEN || !self->data || to->peer->channelCount == 0)
        return;
    if (channel >= to->peer->channelCount)
        config->handlers->undeliverable(config->user, self->data, channel, to->peer->channelCount);
    else if (reliable)
        tunnel_fail(self, to,
                    (tunnel_ending){.why = to_player ? END_PLAYER_SLOW : END_SERVER_SLOW,
                                    .buffer_size = config->buffer_bytes});
}

void tunnel_send_early(tunnel *self)
{
    for (queued_packet *one = tunnel_side_take_queue(&self->server), *next; one; one = next) {
        next = one->next;
        send_or_drop(self, false, one->channel, one->packet);
        free(one);
    }
}

/* Under light load, a packet is sent before it is inspected, which saves latency. It must be the
 * sender's last waiting packet, so that packets that arrived in one datagram leave in one. */
static bool can_send_first(const tunnel *self, bool from_player, const ENetEvent *event)
{
    const forwarder *proxy = self->proxy;
    const tunnel_side *to = from_player ? &self->server : &self->player;
    return self->data && !(from_player && proxy->config.filters_players) &&
           proxy->packets_this_tick <= QUIET_PACKETS_PER_TICK &&
           enet_list_empty(&event->peer->dispatchedCommands) &&
           tunnel_reaches(self, !from_player, event->channelID) &&
           to->backlog <= SHED_ABOVE_BYTES &&
           tunnel_side_is_ready_for(to, event->channelID, event->packet);
}

static void send_then_inspect(tunnel *self, bool from_player, uint8_t channel, ENetPacket *packet)
{
    const forwarder_config *config = &self->proxy->config;
    packet->referenceCount++;
    tunnel_send(self, !from_player, channel, packet);
    tunnel_flush_all(self->proxy);
    config->handlers->inspect(config->user, self->data, from_player, channel, packet);
    if (--packet->referenceCount == 0)
        enet_packet_destroy(packet);
}

void tunnel_forward(tunnel *self, bool from_player, const ENetEvent *event)
{
    const forwarder_config *config = &self->proxy->config;
    self->proxy->packets_this_tick++;
    if (can_send_first(self, from_player, event))
        send_then_inspect(self, from_player, event->channelID, event->packet);
    else if (self->data && config->handlers->inspect(config->user, self->data, from_player,
                                                     event->channelID, event->packet))
        send_or_drop(self, !from_player, event->channelID, event->packet);
    else
        enet_packet_destroy(event->packet);
}

void tunnel_close_player(tunnel *self, uint32_t code)
{
    tunnel_side_close(&self->player, code, self->proxy->now_ms);
    self->proxy->players_unflushed = true;
}

/* A server side that is still connecting is closed after it has delivered the early packets. */
void tunnel_close_server(tunnel *self, uint32_t code)
{
    if (self->server.state == TUNNEL_SIDE_CONNECTING)
        self->server.close_code = code;
    tunnel_side_close(&self->server, code, self->proxy->now_ms);
    tunnel_needs_flush(self);
}

void tunnel_report_end(tunnel *self, tunnel_ending ending)
{
    void *data = self->data;
    self->data = NULL;
    if (data)
        self->proxy->config.handlers->ended(self->proxy->config.user, data, &ending);
}

void tunnel_close(tunnel *self, uint32_t code)
{
    self->data = NULL;
    tunnel_close_player(self, code);
    tunnel_close_server(self, 0);
}

void tunnel_fail(tunnel *self, tunnel_side *faulty, tunnel_ending ending)
{
    tunnel_report_end(self, ending);
    if (faulty)
        tunnel_side_drop(faulty, 0);
    tunnel_close(self, self->proxy->config.unreachable_code);
}
