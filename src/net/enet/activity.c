#include "net/enet/activity.h"

#include "base/util.h"

typedef struct last_heard {
    enet_uint32 connect_id;
    enet_uint32 time;         /* on ENet's clock */
    enet_uint32 ack_deadline; /* when ENet may time out waiting for an acknowledgement, or 0 */
} last_heard;

struct activity {
    interceptor hook;
    last_heard by_slot[];
};

static bool note_sender(void *user, ENetPeer *sender)
{
    activity *self = user;
    if (!sender)
        return true;
    enet_uint32 timeout_ms = MIN(MIN(sender->timeoutMinimum, sender->timeoutMaximum), INT32_MAX);
    self->by_slot[sender->incomingPeerID] = (last_heard){
        .connect_id = sender->connectID,
        .time = sender->host->serviceTime,
        .ack_deadline = sender->earliestTimeout ? sender->earliestTimeout + timeout_ms : 0};
    return true;
}

activity *activity_create(ENetHost *host)
{
    return intercept_create(
        sizeof(activity) + host->peerCount * sizeof(last_heard),
        (interceptor){.host = host, .stage = INTERCEPT_OBSERVE, .filter = note_sender});
}

/* ENet's clock can jump backwards. */
static uint32_t age_of(const ENetHost *host, enet_uint32 time)
{
    return (uint32_t)MAX((int32_t)(host->serviceTime - time), 0);
}

bool activity_has_heard(const activity *self, const ENetPeer *peer)
{
    const last_heard *heard = &self->by_slot[peer->incomingPeerID];
    return heard->time && heard->connect_id == peer->connectID;
}

uint32_t activity_silence_ms(const activity *self, const ENetPeer *peer)
{
    uint32_t silence_ms = UINT32_MAX;
    if (activity_has_heard(self, peer))
        silence_ms = age_of(peer->host, self->by_slot[peer->incomingPeerID].time);
    /* This covers a game that has replaced our callback with its own. */
    if (peer->lastReceiveTime)
        silence_ms = MIN(silence_ms, age_of(peer->host, peer->lastReceiveTime));
    return silence_ms == UINT32_MAX ? 0 : silence_ms;
}

bool activity_timed_out(const activity *self, const ENetPeer *slot, enet_uint32 connect_id)
{
    const last_heard *heard = &self->by_slot[slot->incomingPeerID];
    if (!heard->time || heard->connect_id != connect_id)
        return false;
    return age_of(slot->host, heard->time) >= LINK_SILENT_MS ||
           (heard->ack_deadline && (int32_t)(slot->host->serviceTime - heard->ack_deadline) >= 0);
}
