/* A packet's way through a tunnel. */
#include <stdlib.h>

#include "gateway/proxy/tunnel.h"

enum {
    SHED_ABOVE_BYTES = 512 * 1024, /* behind this much, unreliable packets would only be stale */
    QUIET_PACKETS_PER_TICK = 16
};

void tunnel_needs_flush(tunnel *self)
{
    if (self->unflushed)
        return;
    self->unflushed = true;
    self->next_unflushed = self->owner->unflushed;
    self->owner->unflushed = self;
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
        self->owner->front_unflushed = true;
    else
        tunnel_needs_flush(self);
}

static void pass_on(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet)
{
    const forwarder_config *config = &self->owner->config;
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

void tunnel_send_early_packets(tunnel *self)
{
    for (queued_packet *one = tunnel_side_take_queue(&self->server), *next; one; one = next) {
        next = one->next;
        pass_on(self, false, one->channel, one->packet);
        free(one);
    }
}

/* While there is little to do, a packet need not wait to be read. It has to be the last that its
 * sender has waiting, so that those which came in one datagram leave in one. */
static bool can_go_first(const tunnel *self, bool from_player, const ENetEvent *event)
{
    const forwarder *owner = self->owner;
    const tunnel_side *to = from_player ? &self->server : &self->player;
    return self->data && !(from_player && owner->config.screens_players) &&
           owner->packets_this_tick <= QUIET_PACKETS_PER_TICK &&
           enet_list_empty(&event->peer->dispatchedCommands) &&
           tunnel_reaches(self, !from_player, event->channelID) &&
           to->backlog <= SHED_ABOVE_BYTES &&
           tunnel_side_is_ready_for(to, event->channelID, event->packet);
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

void tunnel_on_packet(tunnel *self, bool from_player, const ENetEvent *event)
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
