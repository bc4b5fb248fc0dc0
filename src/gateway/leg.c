#include "gateway/leg.h"

enum { PACKET_OVERHEAD = 192, LINGER_MS = 10000 };

size_t packet_cost(const ENetPacket *packet)
{
    return packet->dataLength + PACKET_OVERHEAD;
}

static void ENET_CALLBACK on_packet_freed(ENetPacket *packet)
{
    leg *self = packet->userData;
    self->backlog -= packet_cost(packet);
}

bool leg_send(leg *self, uint8_t channel, ENetPacket *packet)
{
    if (self->state != LEG_OPEN || enet_peer_send(self->peer, channel, packet) != 0) {
        if (packet->referenceCount == 0)
            enet_packet_destroy(packet);
        return false;
    }
    host_disable_throttle(self->peer);
    packet->userData = self;
    packet->freeCallback = on_packet_freed;
    self->backlog += packet_cost(packet);
    return true;
}

void leg_close(leg *self, uint32_t code, uint64_t now_ms)
{
    if (self->state != LEG_OPEN)
        return;
    self->state = LEG_CLOSING;
    self->close_code = code;
    self->deadline_ms = now_ms + LINGER_MS;
    enet_peer_disconnect_later(self->peer, code);
}

void leg_drop(leg *self, uint32_t code)
{
    if (self->state == LEG_GONE)
        return;
    enet_peer_disconnect_now(self->peer, code);
    self->peer->data = NULL;
    self->state = LEG_GONE;
}

static size_t bytes_waiting_in(ENetList *commands)
{
    size_t bytes = 0;
    for (ENetListIterator at = enet_list_begin(commands); at != enet_list_end(commands);
         at = enet_list_next(at)) {
        const ENetPacket *packet = ((const ENetIncomingCommand *)at)->packet;
        bytes += packet ? packet->dataLength : 0;
    }
    return bytes;
}

/* The channels' incoming lists are alike in ENet 1.3.17 and 1.3.18; the outgoing ones are not. */
void leg_recount_waiting(const leg *self)
{
    ENetPeer *peer = self->peer;
    if (self->state != LEG_OPEN || peer->totalWaitingData < peer->host->maximumWaitingData / 4)
        return;
    peer->totalWaitingData = bytes_waiting_in(&peer->dispatchedCommands);
    for (size_t i = 0; i < peer->channelCount; i++)
        peer->totalWaitingData += bytes_waiting_in(&peer->channels[i].incomingReliableCommands) +
                                  bytes_waiting_in(&peer->channels[i].incomingUnreliableCommands);
}
