#include "link/impair.h"

#include <stdlib.h>
#include <string.h>

#include "base/rng.h"
#include "base/util.h"
#include "link/datagram.h"

enum { MAX_HELD_BYTES = 1 << 20 }; /* for one peer; more is dropped, as a full router would */

typedef struct held {
    struct held *next;
    enet_uint32 due; /* on ENet's clock */
    size_t size;
    uint8_t data[];
} held;

typedef struct bad_link {
    const ENetPeer *peer;
    enet_uint32 connect_id;
    ENetAddress address;
    pt_conditions conditions;
    held *first, *last;
    size_t held_bytes;
} bad_link;

struct impairer {
    ENetHost *host;
    ENetAddress own_address;
    rng random;
    bad_link *links;
    size_t count;
};

impairer *impairer_create(ENetHost *host, uint64_t seed)
{
    impairer *self = calloc(1, sizeof *self);
    if (self)
        *self = (impairer){.host = host, .random = {seed}};
    return self;
}

static void drop_first(bad_link *link)
{
    held *first = link->first;
    link->first = first->next;
    link->held_bytes -= first->size;
    free(first);
}

static void remove_link(impairer *self, size_t index)
{
    while (self->links[index].first)
        drop_first(&self->links[index]);
    self->links[index] = self->links[--self->count];
}

void impairer_destroy(impairer *self)
{
    if (!self)
        return;
    while (self->count)
        remove_link(self, self->count - 1);
    free(self->links);
    free(self);
}

static bad_link *find_link(const impairer *self, const ENetPeer *peer)
{
    for (size_t i = 0; peer && i < self->count; i++)
        if (self->links[i].peer == peer && self->links[i].connect_id == peer->connectID)
            return &self->links[i];
    return NULL;
}

bool impairer_set(impairer *self, const ENetPeer *peer, const pt_conditions *conditions)
{
    if (enet_socket_get_address(self->host->socket, &self->own_address) != 0)
        return false;
    self->own_address = address_from_here(self->own_address);
    bad_link *link = find_link(self, peer);
    if (!link) {
        bad_link *links = array_grow(self->links, self->count, sizeof *links);
        if (!links)
            return false;
        self->links = links;
        link = &links[self->count++];
        *link = (bad_link){.peer = peer, .connect_id = peer->connectID, .address = peer->address};
    }
    link->conditions = *conditions;
    return true;
}

static bool is_due(const held *datagram, enet_uint32 now)
{
    return datagram && (int32_t)(now - datagram->due) >= 0;
}

static bool swap_in_due(impairer *self)
{
    ENetHost *host = self->host;
    enet_uint32 now = enet_time_get();
    for (size_t i = 0; i < self->count; i++) {
        bad_link *link = &self->links[i];
        if (!is_due(link->first, now))
            continue;
        memcpy(host->receivedData, link->first->data, link->first->size);
        host->receivedDataLength = link->first->size;
        host->receivedAddress = link->address;
        drop_first(link);
        return true;
    }
    return false;
}

static void hold(impairer *self, bad_link *link)
{
    size_t size = self->host->receivedDataLength;
    held *copy = link->held_bytes < MAX_HELD_BYTES ? malloc(sizeof *copy + size) : NULL;
    if (!copy)
        return;
    copy->next = NULL;
    copy->due = self->host->serviceTime + link->conditions.latency_ms +
                rng_below(&self->random, link->conditions.jitter_ms + 1);
    copy->size = size;
    memcpy(copy->data, self->host->receivedData, size);
    *(link->first ? &link->last->next : &link->first) = copy;
    link->last = copy;
    link->held_bytes += size;
}

static bool delays(const bad_link *link)
{
    return link->first || link->conditions.latency_ms || link->conditions.jitter_ms;
}

bool impairer_filter(impairer *self)
{
    const ENetHost *host = self->host;
    if (host->receivedDataLength == 1 && host->receivedAddress.port == self->own_address.port)
        return swap_in_due(self);
    bad_link *link = self->count ? find_link(self, datagram_sender(host)) : NULL;
    if (!link)
        return true;
    if (rng_unit(&self->random) * 100 < link->conditions.loss_pct)
        return false;
    if (!delays(link))
        return true;
    hold(self, link);
    return false;
}

void impairer_update(impairer *self)
{
    char nothing = 0;
    ENetBuffer wake_up = {.data = &nothing, .dataLength = 1};
    for (size_t i = self->count; i-- > 0;) {
        const bad_link *link = &self->links[i];
        if (link->peer->connectID != link->connect_id ||
            (!delays(link) && link->conditions.loss_pct <= 0)) {
            remove_link(self, i);
            continue;
        }
        enet_uint32 now = enet_time_get();
        for (const held *datagram = link->first; is_due(datagram, now); datagram = datagram->next)
            enet_socket_send(self->host->socket, &self->own_address, &wake_up, 1);
    }
}
