#include "net/enet/half_open.h"

#include <stdlib.h>

#include "base/util.h"
#include "net/enet/datagram.h"
#include "net/enet/intercept.h"

enum { SCAN_EVERY_MS = 100 };

typedef struct call {
    enet_uint32 connect_id;
    enet_uint32 began, repeated; /* on ENet's clock; 0 if the caller has called only once */
    bool open;
} call;

struct half_open {
    interceptor hook;
    const activity *heard;
    abandoned_conns *tally;
    bool evict_closing;
    bool possible; /* false if there has been no call since a scan found none */
    enet_uint32 scanned;
    size_t count; /* at that scan */
    call by_slot[];
};

static call *call_of(half_open *self, const ENetPeer *peer)
{
    call *known = &self->by_slot[peer->incomingPeerID];
    if (!known->open || known->connect_id != peer->connectID)
        *known =
            (call){.connect_id = peer->connectID, .began = peer->host->serviceTime, .open = true};
    return known;
}

/* Since the first scan that saw it. */
static uint32_t age_ms(half_open *self, const ENetPeer *peer)
{
    return peer->host->serviceTime - call_of(self, peer)->began;
}

static void give_up(half_open *self, ENetPeer *peer)
{
    self->tally->count++;
    address_format(&peer->address, self->tally->last_address);
    self->by_slot[peer->incomingPeerID].open = false;
    enet_peer_reset(peer);
}

static bool is_closing(const ENetPeer *peer)
{
    return peer->state == ENET_PEER_STATE_DISCONNECT_LATER ||
           peer->state == ENET_PEER_STATE_DISCONNECTING;
}

/* A caller that has our answer does not call again, so it gets a round trip to confirm. */
static void make_room(half_open *self)
{
    ENetHost *host = self->hook.host;
    ENetPeer *oldest = NULL;
    ENetPeer *closing = NULL;
    uint32_t oldest_ms = LINK_MAKE_WAY_MS;
    uint32_t closing_ms = LINK_MAKE_WAY_MS;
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
        give_up(self, oldest);
    else if (closing)
        enet_peer_reset(closing);
}

/* False if the connect that has just come is from a new caller. */
static bool note_repeat(half_open *self)
{
    const ENetHost *host = self->hook.host;
    bool found = false;
    for (const ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT ||
            !address_equal(&peer->address, &host->receivedAddress))
            continue;
        call_of(self, peer)->repeated = host->serviceTime;
        found = true;
    }
    return found;
}

static bool on_datagram(void *user)
{
    half_open *self = user;
    if (!datagram_is_connect(self->hook.host))
        return true;
    if (!self->possible || !note_repeat(self))
        make_room(self);
    self->possible = true;
    return true;
}

half_open *half_open_watch(ENetHost *host, const activity *heard, abandoned_conns *tally,
                           bool evict_closing)
{
    half_open *self = calloc(1, sizeof *self + host->peerCount * sizeof(call));
    if (!self)
        return NULL;
    *self = (half_open){
        .hook = {.host = host, .stage = INTERCEPT_OBSERVE, .filter = on_datagram, .user = self},
        .heard = heard,
        .tally = tally,
        .evict_closing = evict_closing};
    if (intercept_add(&self->hook))
        return self;
    free(self);
    return NULL;
}

void half_open_destroy(half_open *self)
{
    if (!self)
        return;
    intercept_remove(&self->hook);
    free(self);
}

/* A caller that repeats its connect is there, on a slow or lossy link, and leaves ever longer gaps.
 * One whose confirmation was lost believes that it is in, and is heard. */
static bool has_gone(half_open *self, const ENetPeer *peer, uint32_t timeout_ms)
{
    if (age_ms(self, peer) >= LINK_TIMEOUT_MS) /* ENet is about to give it up, and tells nobody */
        return true;
    enet_uint32 repeated = call_of(self, peer)->repeated;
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
    if (!self->possible || host->serviceTime - self->scanned < SCAN_EVERY_MS)
        return;
    self->scanned = host->serviceTime;
    self->possible = false;
    self->count = 0;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT)
            continue;
        self->possible = true;
        self->count++;
        if (has_gone(self, peer, timeout_ms))
            give_up(self, peer);
    }
}

size_t half_open_count(const half_open *self)
{
    return self->count;
}
