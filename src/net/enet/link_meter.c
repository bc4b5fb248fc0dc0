#include "net/enet/link_meter.h"

#include <stdlib.h>

#include "base/util.h"
#include "net/enet/intercept.h"
#include "net/enet/link_stats.h"
#include "net/enet/probe.h"

enum {
    PROBES_PER_SECOND = 200,          /* for the whole host */
    FAVOURED_PROBES_PER_SECOND = 150, /* of those, if they can use them */
    PEER_PROBES_PER_SECOND = 30,      /* 600 in the loss window: a standard error of 1.6 points */
    UNHEARD_PROBES = 8,               /* more would only fill a stopped player's socket */
    BANDWIDTH_SHARE = 100,            /* answers take a hundredth of a limit that a peer declares */
    LONGEST_RTT_MS = 30000
};

typedef struct metered {
    ENetPeer *peer;
    enet_uint32 connect_id;
    size_t position; /* in meter.followed */
    enet_uint32 resent_seen, loss_epoch;
    enet_uint32 followed_at; /* on ENet's clock */
    uint64_t second_began_ms;
    uint32_t bytes_at_second, bytes_at_probe; /* readings of meter.bytes_in */
    unsigned unheard_probes;
    uint64_t probed_ms;
    link_stats link;
    pt_link figures;
} metered;

/* Probes that go round one group of peers. */
typedef struct rota {
    size_t next;
    double credit;
} rota;

struct link_meter {
    ENetHost *host;
    const activity *heard;
    interceptor hook;
    metered **by_slot;
    /* By slot, running totals. Most datagrams need nothing else, and this stays in the cache. */
    uint32_t *bytes_in;
    metered **followed; /* the favoured come first */
    size_t count, favoured;
    rota favoured_probes, other_probes;
    uint64_t updated_ms;
    enet_uint32 epoch;
};

static bool observe(void *user);

link_meter *link_meter_create(ENetHost *host, const activity *heard)
{
    link_meter *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->host = host;
    self->heard = heard;
    self->hook =
        (interceptor){.host = host, .stage = INTERCEPT_EDIT, .filter = observe, .user = self};
    self->epoch = host->bandwidthThrottleEpoch;
    self->by_slot = calloc(host->peerCount, sizeof(metered *));
    self->followed = calloc(host->peerCount, sizeof(metered *));
    self->bytes_in = calloc(host->peerCount, sizeof *self->bytes_in);
    if (self->by_slot && self->followed && self->bytes_in && intercept_add(&self->hook))
        return self;
    link_meter_destroy(self);
    return NULL;
}

void link_meter_destroy(link_meter *self)
{
    if (!self)
        return;
    intercept_remove(&self->hook);
    for (size_t i = 0; i < self->count; i++)
        free(self->followed[i]);
    free(self->followed);
    free(self->by_slot);
    free(self->bytes_in);
    free(self);
}

bool link_meter_follow(link_meter *self, ENetPeer *peer, uint64_t now_ms)
{
    link_meter_forget(self, peer);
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

static void move_to(link_meter *self, metered *entry, size_t position)
{
    metered *displaced = self->followed[position];
    displaced->position = entry->position;
    self->followed[displaced->position] = displaced;
    entry->position = position;
    self->followed[position] = entry;
}

void link_meter_favour(link_meter *self, const ENetPeer *peer, bool favoured)
{
    metered *entry = self->by_slot[peer->incomingPeerID];
    if (entry && favoured != (entry->position < self->favoured))
        move_to(self, entry, favoured ? self->favoured++ : --self->favoured);
}

void link_meter_forget(link_meter *self, const ENetPeer *peer)
{
    metered *entry = self->by_slot[peer->incomingPeerID];
    if (!entry)
        return;
    link_meter_favour(self, peer, false);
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
    link_stats_now(&entry->link)->resent += peer->packetsLost - (cleared ? 0 : entry->resent_seen);
    entry->resent_seen = peer->packetsLost;
    entry->loss_epoch = peer->packetLossEpoch;
}

static void measure(metered *entry, const datagram_ack *ack, bool is_probe)
{
    /* A probe may have been sent a moment after ENet last read its clock. */
    int16_t rtt_ms = (int16_t)(entry->peer->host->serviceTime - ack->sent_time);
    if (rtt_ms < -1 || rtt_ms >= LONGEST_RTT_MS)
        return;
    if (is_probe) {
        link_stats_probe_answered(&entry->link, ack, (uint16_t)MAX(rtt_ms, 0));
        return;
    }
    link_stats_acknowledged(&entry->link, ack, (uint16_t)MAX(rtt_ms, 0));
    count_resends(entry);
}

static bool observe(void *user)
{
    link_meter *self = user;
    const ENetPeer *sender = datagram_sender(self->host);
    if (!sender)
        return true;
    self->bytes_in[sender->incomingPeerID] += (uint32_t)self->host->receivedDataLength;
    bool answers_probes = false;
    ack_cursor cursor;
    datagram_acks(self->host, &cursor);
    for (datagram_ack ack; datagram_next_ack(&cursor, &ack);) {
        metered *entry = self->by_slot[sender->incomingPeerID];
        bool is_probe = probe_is_answer(sender, &ack);
        answers_probes |= is_probe;
        if (entry && is_current(entry))
            measure(entry, &ack, is_probe);
    }
    return !answers_probes || datagram_remove_acks(sender, probe_is_answer);
}

/* While a peer is not heard, it gets a few probes, and one more each time its silence doubles. */
static bool is_listening(const link_meter *self, metered *entry)
{
    uint32_t bytes_in = self->bytes_in[entry->peer->incomingPeerID];
    if (bytes_in != entry->bytes_at_probe)
        entry->unheard_probes = 0;
    entry->bytes_at_probe = bytes_in;
    if (entry->unheard_probes < UNHEARD_PROBES)
        return true;
    unsigned doublings = MIN(entry->unheard_probes - UNHEARD_PROBES, 16);
    return self->updated_ms - entry->probed_ms >= (uint64_t)1000 << doublings;
}

/* A peer's ENet counts its answers against its own limit, and throttles its game to fit. */
static bool has_bandwidth(const link_meter *self, const metered *entry)
{
    uint64_t limit = entry->peer->outgoingBandwidth;
    return !limit || (self->updated_ms - entry->probed_ms) * limit >=
                         (uint64_t)1000 * PROBE_ANSWER_SIZE * BANDWIDTH_SHARE;
}

static void send_probe(const link_meter *self, metered *entry)
{
    if (!is_current(entry) || entry->peer->state != ENET_PEER_STATE_CONNECTED)
        return;
    if (!link_stats_can_probe(&entry->link) || !is_listening(self, entry) ||
        !has_bandwidth(self, entry))
        return;
    if (!probe_send(entry->peer, entry->link.next_probe))
        return;
    entry->link.next_probe++;
    entry->unheard_probes++;
    entry->probed_ms = self->updated_ms;
}

static void probe_group(const link_meter *self, rota *turn, metered *const *group, size_t count,
                        double per_second, double seconds)
{
    turn->credit += per_second * seconds;
    /* The answers to two probes at once would share a datagram, and its fate. */
    size_t due = MIN((size_t)turn->credit, count);
    turn->credit = MIN(turn->credit - (double)due, 1);
    for (; due > 0; due--) {
        metered *entry = group[turn->next++ % count];
        /* Fewer probes than half of ENet's own pings are not worth their datagrams. */
        if (per_second * entry->peer->pingInterval * 2 >= (double)count * 1000)
            send_probe(self, entry);
    }
}

/* The favoured never get less than an even share would give them. */
static void send_probes(link_meter *self, uint64_t elapsed_ms)
{
    if (self->count == 0)
        return;
    double seconds = (double)MIN(elapsed_ms, 250) / 1000;
    double all = MIN(PROBES_PER_SECOND, (double)self->count * PEER_PROBES_PER_SECOND);
    double even = all * (double)self->favoured / (double)self->count;
    double most = MIN(FAVOURED_PROBES_PER_SECOND, (double)self->favoured * PEER_PROBES_PER_SECOND);
    double share = MAX(even, most);
    probe_group(self, &self->favoured_probes, self->followed, self->favoured, share, seconds);
    probe_group(self, &self->other_probes, self->followed + self->favoured,
                self->count - self->favoured, all - share, seconds);
}

/* ENet counts the bytes queued for a peer since its last throttle epoch, and clears the count
 * inside a service call a second later. The last reading before that stands for the second. */
static void read_outgoing(link_meter *self, enet_uint32 enet_now)
{
    for (size_t i = 0; i < self->count; i++) {
        metered *entry = self->followed[i];
        link_stats_second *second = link_stats_now(&entry->link);
        second->bytes_out = entry->peer->outgoingDataTotal;
        second->out_ms = MIN(enet_now - self->epoch, enet_now - entry->followed_at);
    }
}

static void close_second(link_meter *self, uint64_t now_ms)
{
    for (size_t i = 0; i < self->count; i++) {
        metered *entry = self->followed[i];
        if (!is_current(entry)) {
            entry->figures = pt_link_unknown();
            continue;
        }
        if (entry->second_began_ms && now_ms > entry->second_began_ms)
            link_stats_now(&entry->link)->in_ms = (uint32_t)(now_ms - entry->second_began_ms);
        entry->second_began_ms = now_ms;
        uint32_t bytes_in = self->bytes_in[entry->peer->incomingPeerID];
        link_stats_now(&entry->link)->bytes_in = bytes_in - entry->bytes_at_second;
        entry->bytes_at_second = bytes_in;
        bool silent = activity_silence_ms(self->heard, entry->peer) >= LINK_SILENT_MS;
        entry->figures = link_stats_advance(&entry->link, silent);
    }
}

bool link_meter_update(link_meter *self, uint64_t now_ms)
{
    if (now_ms == self->updated_ms)
        return false;
    uint64_t elapsed_ms = now_ms - self->updated_ms;
    self->updated_ms = now_ms;
    send_probes(self, elapsed_ms);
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

pt_link link_meter_figures(const link_meter *self, const ENetPeer *peer)
{
    const metered *entry = self->by_slot[peer->incomingPeerID];
    return entry ? entry->figures : pt_link_unknown();
}
