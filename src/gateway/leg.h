/* One ENet connection of a tunnel: to the player, or to the server. */
#ifndef GATEWAY_LEG_H
#define GATEWAY_LEG_H

#include "link/host.h"

typedef enum leg_state { LEG_GONE, LEG_CONNECTING, LEG_OPEN, LEG_CLOSING } leg_state;

/* It must stay in place until its peer has been reset, because queued packets point to it. */
typedef struct leg {
    ENetPeer *peer;
    leg_state state;
    size_t backlog; /* the memory of packets queued or unacknowledged */
    uint32_t close_code;
    uint64_t deadline_ms; /* while connecting or closing */
} leg;

/* What a packet costs in memory, with ENet's bookkeeping. */
size_t packet_cost(const ENetPacket *packet);
/* Takes the packet, on failure too unless a reference to it is held, and keeps its delivery mode.
 */
bool leg_send(leg *self, uint8_t channel, ENetPacket *packet);
/* The other end gets what was sent, then the code. */
void leg_close(leg *self, uint32_t code, uint64_t now_ms);
/* Drops the connection and all that it holds, with one unconfirmed notice. */
void leg_drop(leg *self, uint32_t code);
/* ENet never gives back the bytes of an unreliable packet that lost a fragment, and in time takes
 * nothing more from the peer. Call this now and then, with no event waiting. */
void leg_recount_waiting(const leg *self);

#endif
