#include "gateway/proxy/packets.h"

#include <stdlib.h>

#include "gateway/proxy/state.h"
#include "gateway/proxy/tunnel.h"

enum {
    SHED_ABOVE_BYTES = 512 * 1024, /* above this backlog, unreliable packets would arrive stale */
    QUIET_PACKETS_PER_TICK = 16
};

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

void packets_send_early(tunnel *self)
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
    return self->data && !(from_player && proxy->config.screens_players) &&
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

void packets_forward(tunnel *self, bool from_player, const ENetEvent *event)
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
