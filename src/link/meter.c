#include "link/meter.h"

#include <stdlib.h>

#include "base/util.h"
#include "link/gauge.h"

enum {
    PINGS_PER_SECOND = 200,          /* for the whole host */
    FAVOURED_PINGS_PER_SECOND = 150, /* of those, if they can use them */
    PEER_PINGS_PER_SECOND = 20, /* 400 samples in the loss window: a standard error of 2 points */
    SILENT_MS = 2000,           /* after this, more pings would only pile up */
    LONGEST_RTT_MS = 30000
};

typedef struct metered {
    ENetPeer *peer;
    enet_uint32 connect_id;
    size_t position; /* in meter.followed */
    enet_uint32 resent_seen, loss_epoch;
    enet_uint32 followed_at; /* on ENet's clock */
    uint64_t second_began_ms;
    gauge link;
    pt_link figures;
} metered;

/* Pings that go round one group of peers. */
typedef struct rota {
    size_t next;
    double credit;
} rota;

struct meter {
    ENetHost *host;
    metered **by_slot;
    /* By slot, in this second. Most datagrams need nothing else, and this stays in the cache. */
    uint32_t *bytes_in;
    metered **followed; /* the favoured come first */
    size_t count, favoured;
    rota favoured_pings, other_pings;
    uint64_t updated_ms;
    enet_uint32 epoch;
};

meter *meter_create(ENetHost *host)
{
    meter *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->host = host;
    self->epoch = host->bandwidthThrottleEpoch;
    self->by_slot = calloc(host->peerCount, sizeof(metered *));
    self->followed = calloc(host->peerCount, sizeof(metered *));
    self->bytes_in = calloc(host->peerCount, sizeof *self->bytes_in);
    if (self->by_slot && self->followed && self->bytes_in)
        return self;
    meter_destroy(self);
    return NULL;
}

void meter_destroy(meter *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        free(self->followed[i]);
    free(self->followed);
    free(self->by_slot);
    free(self->bytes_in);
    free(self);
}

bool meter_follow(meter *self, ENetPeer *peer, uint64_t now_ms)
{
    meter_forget(self, peer);
    metered *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = (metered){.peer = peer,
                       .position = self->count,
                       .connect_id = peer->connectID,
                       .resent_seen = peer->packetsLost,
                       .loss_epoch = peer->packetLossEpoch,
                       .followed_at = self->host->serviceTime,
                       .second_began_ms = now_ms,
                       .figures = pt_link_unknown()};
    self->by_slot[peer->incomingPeerID] = self->followed[self->count++] = entry;
    self->bytes_in[peer->incomingPeerID] = 0;
    return true;
}

static void move_to(meter *self, metered *entry, size_t position)
{
    metered *displaced = self->followed[position];
    displaced->position = entry->position;
    self->followed[displaced->position] = displaced;
    entry->position = position;
    self->followed[position] = entry;
}

void meter_favour(meter *self, const ENetPeer *peer, bool favoured)
{
    metered *entry = self->by_slot[peer->incomingPeerID];
    if (entry && favoured != (entry->position < self->favoured))
        move_to(self, entry, favoured ? self->favoured++ : --self->favoured);
}

void meter_forget(meter *self, const ENetPeer *peer)
{
    metered *entry = self->by_slot[peer->incomingPeerID];
    if (!entry)
        return;
    meter_favour(self, peer, false);
    move_to(self, entry, --self->count);
    self->by_slot[peer->incomingPeerID] = NULL;
    free(entry);
}

/* ENet may have given the slot to a newcomer before our caller forgets the old peer. */
static bool is_current(const metered *entry)
{
    return entry->peer->connectID == entry->connect_id &&
           entry->peer->state != ENET_PEER_STATE_DISCONNECTED;
}

/* ENet clears packetsLost every ten seconds, and moves packetLossEpoch when it does. */
static void count_resends(metered *entry)
{
    const ENetPeer *peer = entry->peer;
    bool cleared = peer->packetsLost < entry->resent_seen ||
                   (entry->loss_epoch && peer->packetLossEpoch != entry->loss_epoch);
    gauge_now(&entry->link)->resent += peer->packetsLost - (cleared ? 0 : entry->resent_seen);
    entry->resent_seen = peer->packetsLost;
    entry->loss_epoch = peer->packetLossEpoch;
}

void meter_observe(meter *self, const ENetPeer *sender)
{
    self->bytes_in[sender->incomingPeerID] += (uint32_t)self->host->receivedDataLength;
    ack_cursor cursor;
    datagram_ack ack;
    datagram_acks(self->host, &cursor);
    while (datagram_next_ack(&cursor, &ack)) {
        metered *entry = self->by_slot[sender->incomingPeerID];
        if (!entry || !is_current(entry))
            return;
        uint16_t rtt_ms = (uint16_t)(self->host->serviceTime - ack.sent_time);
        if (rtt_ms < LONGEST_RTT_MS)
            gauge_acknowledged(&entry->link, &ack, rtt_ms);
        count_resends(entry);
    }
}

static void ping_group(const meter *self, rota *turn, metered *const *group, size_t count,
                       double earned)
{
    turn->credit += earned;
    /* Two pings to one peer would share a datagram, and its fate. */
    size_t due = MIN((size_t)turn->credit, count);
    turn->credit = MIN(turn->credit - (double)due, 1);
    for (; due > 0; due--) {
        ENetPeer *peer = group[turn->next++ % count]->peer;
        if (self->host->serviceTime - peer->lastReceiveTime < SILENT_MS)
            enet_peer_ping(peer);
    }
}

/* The favoured never get less than an even share would give them. */
static void send_pings(meter *self, uint64_t elapsed_ms)
{
    if (self->count == 0)
        return;
    double seconds = (double)MIN(elapsed_ms, 250) / 1000;
    double all = MIN(PINGS_PER_SECOND, (double)self->count * PEER_PINGS_PER_SECOND);
    double even = all * (double)self->favoured / (double)self->count;
    double most = MIN(FAVOURED_PINGS_PER_SECOND, (double)self->favoured * PEER_PINGS_PER_SECOND);
    double share = MAX(even, most);
    ping_group(self, &self->favoured_pings, self->followed, self->favoured, share * seconds);
    ping_group(self, &self->other_pings, self->followed + self->favoured,
               self->count - self->favoured, (all - share) * seconds);
}

/* ENet counts the bytes queued for a peer since its last throttle epoch, and clears the count
 * inside a service call a second later. The last reading before that stands for the second. */
static void read_outgoing(meter *self, enet_uint32 enet_now)
{
    for (size_t i = 0; i < self->count; i++) {
        metered *entry = self->followed[i];
        gauge_second *second = gauge_now(&entry->link);
        second->bytes_out = entry->peer->outgoingDataTotal;
        second->out_ms = MIN(enet_now - self->epoch, enet_now - entry->followed_at);
    }
}

static void close_second(meter *self, uint64_t now_ms)
{
    for (size_t i = 0; i < self->count; i++) {
        metered *entry = self->followed[i];
        if (!is_current(entry)) {
            entry->figures = pt_link_unknown();
            continue;
        }
        count_resends(entry);
        if (entry->second_began_ms && now_ms > entry->second_began_ms)
            gauge_now(&entry->link)->in_ms = (uint32_t)(now_ms - entry->second_began_ms);
        entry->second_began_ms = now_ms;
        gauge_now(&entry->link)->bytes_in = self->bytes_in[entry->peer->incomingPeerID];
        self->bytes_in[entry->peer->incomingPeerID] = 0;
        entry->figures = gauge_advance(&entry->link);
    }
}

bool meter_update(meter *self, uint64_t now_ms)
{
    if (now_ms == self->updated_ms)
        return false;
    uint64_t elapsed_ms = now_ms - self->updated_ms;
    self->updated_ms = now_ms;
    send_pings(self, elapsed_ms);
    if (self->host->bandwidthThrottleEpoch != self->epoch) {
        self->epoch = self->host->bandwidthThrottleEpoch;
        close_second(self, now_ms);
        return true;
    }
    enet_uint32 enet_now = enet_time_get();
    if (enet_now - self->epoch + 2 * MAX(elapsed_ms, 30) >= ENET_HOST_BANDWIDTH_THROTTLE_INTERVAL)
        read_outgoing(self, enet_now);
    return false;
}

pt_link meter_figures(const meter *self, const ENetPeer *peer)
{
    const metered *entry = self->by_slot[peer->incomingPeerID];
    return entry ? entry->figures : pt_link_unknown();
}
