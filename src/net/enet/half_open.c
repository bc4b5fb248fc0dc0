#include "net/enet/half_open.h"

#include "net/enet/datagram.h"

enum { SCAN_EVERY_MS = 100 };

typedef struct attempt {
    enet_uint32 connect_id;
    enet_uint32 began, repeated; /* on ENet's clock; `repeated` is 0 until the client resends */
    bool open;
} attempt;

struct half_open {
    interceptor hook;
    const activity *heard;
    abandoned_conns *abandoned;
    bool evict_closing;
    bool may_exist; /* false if no connect has arrived since a scan found none */
    enet_uint32 scanned;
    size_t count; /* at that scan */
    attempt by_slot[];
};

static attempt *attempt_of(half_open *self, const ENetPeer *peer)
{
    attempt *known = &self->by_slot[peer->incomingPeerID];
    if (!known->open || known->connect_id != peer->connectID)
        *known = (attempt){
            .connect_id = peer->connectID, .began = peer->host->serviceTime, .open = true};
    return known;
}

/* The time since a scan first saw it. */
static uint32_t age_ms(half_open *self, const ENetPeer *peer)
{
    return peer->host->serviceTime - attempt_of(self, peer)->began;
}

static void abandon(half_open *self, ENetPeer *peer)
{
    self->abandoned->count++;
    address_format(&peer->address, self->abandoned->last_address);
    self->by_slot[peer->incomingPeerID].open = false;
    enet_peer_reset(peer);
}

static bool is_closing(const ENetPeer *peer)
{
    return peer->state == ENET_PEER_STATE_DISCONNECT_LATER ||
           peer->state == ENET_PEER_STATE_DISCONNECTING;
}

/* A client that has our answer does not resend its connect, so it is given time to confirm. */
static void make_room(half_open *self)
{
    ENetHost *host = self->hook.host;
    ENetPeer *oldest = NULL;
    ENetPeer *closing = NULL;
    uint32_t oldest_ms = LINK_EVICT_AFTER_MS;
    uint32_t closing_ms = LINK_EVICT_AFTER_MS;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_DISCONNECTED)
            return;
        if (peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
            if (age_ms(self, peer) >= oldest_ms)
                oldest_ms = age_ms(self, oldest = peer);
        } else if (self->evict_closing && is_closing(peer) &&
                   activity_silence_ms(self->heard, peer) >= closing_ms) {
            closing_ms = activity_silence_ms(self->heard, closing = peer);
        }
    }
    if (oldest)
        abandon(self, oldest);
    else if (closing)
        enet_peer_reset(closing);
}

/* False if the connect that has just arrived is from a new client, who may have an old port. */
static bool note_repeat(half_open *self)
{
    const ENetHost *host = self->hook.host;
    enet_uint32 connect_id = datagram_connect_id(host);
    bool found = false;
    for (const ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT ||
            !address_equal(&peer->address, &host->receivedAddress) ||
            (connect_id && connect_id != peer->connectID))
            continue;
        attempt_of(self, peer)->repeated = host->serviceTime;
        found = true;
    }
    return found;
}

static bool on_datagram(void *user, ENetPeer *sender)
{
    half_open *self = user;
    if (sender || !datagram_is_connect(self->hook.host))
        return true;
    if (!self->may_exist || !note_repeat(self))
        make_room(self);
    self->may_exist = true;
    return true;
}

half_open *half_open_create(ENetHost *host, const activity *heard, abandoned_conns *abandoned,
                            bool evict_closing)
{
    half_open *self = intercept_create(
        sizeof *self + host->peerCount * sizeof(attempt),
        (interceptor){.host = host, .stage = INTERCEPT_OBSERVE, .filter = on_datagram});
    if (!self)
        return NULL;
    self->heard = heard;
    self->abandoned = abandoned;
    self->evict_closing = evict_closing;
    return self;
}

/* A client that resends its connect is alive on a slow or lossy link, and its resends get further
 * apart. One whose confirmation was lost believes it is connected, and keeps sending. */
static bool has_expired(half_open *self, const ENetPeer *peer, uint32_t timeout_ms)
{
    if (age_ms(self, peer) >= LINK_TIMEOUT_MS) /* ENet is about to drop it without an event */
        return true;
    enet_uint32 repeated = attempt_of(self, peer)->repeated;
    if (repeated &&
        peer->host->serviceTime - repeated < (uint64_t)timeout_ms + LINK_PENDING_TIMEOUT_MS)
        return false;
    if (activity_has_heard(self->heard, peer))
        return activity_silence_ms(self->heard, peer) >= timeout_ms;
    return age_ms(self, peer) >= timeout_ms;
}

void half_open_expire(half_open *self, uint32_t timeout_ms)
{
    ENetHost *host = self->hook.host;
    if (!self->may_exist || host->serviceTime - self->scanned < SCAN_EVERY_MS)
        return;
    self->scanned = host->serviceTime;
    self->may_exist = false;
    self->count = 0;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT)
            continue;
        self->may_exist = true;
        self->count++;
        if (has_expired(self, peer, timeout_ms))
            abandon(self, peer);
    }
}

size_t half_open_count(const half_open *self)
{
    return self->count;
}
