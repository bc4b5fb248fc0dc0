#include "tap/packet/flows.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "base/hash.h"
#include "base/util.h"
#include "follow/protocol/format.h"

enum {
    MAX_FLOWS = 1 << 16, /* one more replaces the one whose player has been silent longest */
    REMEMBERED_DATAGRAMS = 1 << 16,
    COPY_WITHIN_US = 1000000 /* a queue or a proxy can hold a copy back; ENet's resends differ */
};

typedef struct flow {
    uint64_t id;
    UT_hash_handle hh;
    struct flow *prev, *next;
} flow;

typedef struct seen_datagram {
    uint64_t digest, flow_id, time_us;
} seen_datagram;

struct flows {
    uint16_t server_port;
    flow *by_id, *by_age;
    seen_datagram seen[REMEMBERED_DATAGRAMS];
};

flows *flows_create(uint16_t server_port)
{
    flows *self = xcalloc(1, sizeof *self);
    self->server_port = server_port;
    return self;
}

static void remove_flow(flows *self, flow *gone)
{
    /* NOLINTNEXTLINE(clang-analyzer-*): it cannot tell that the flow is in the table */
    HASH_DELETE(hh, self->by_id, gone);
    DL_DELETE(self->by_age, gone);
    free(gone);
}

void flows_destroy(flows *self)
{
    while (self->by_age)
        remove_flow(self, self->by_age);
    free(self);
}

static uint64_t digest_of(const uint8_t *data, size_t size, uint64_t seed)
{
    uint8_t key[crypto_shorthash_KEYBYTES] = {0};
    uint64_t digest;
    memcpy(key, &seed, sizeof seed);
    crypto_shorthash((uint8_t *)&digest, data, size, key);
    return digest;
}

static uint64_t flow_id_of(const socket_address *player, const socket_address *server)
{
    uint8_t both[2 * sizeof player->ip];
    memcpy(both, player->ip, sizeof player->ip);
    memcpy(both + sizeof player->ip, server->ip, sizeof server->ip);
    return digest_of(both, sizeof both, player->port);
}

static flow *find(const flows *self, uint64_t id)
{
    flow *found;
    HASH_FIND(hh, self->by_id, &id, sizeof id, found);
    return found;
}

static flow *add_flow(flows *self, uint64_t id)
{
    if (HASH_COUNT(self->by_id) >= MAX_FLOWS)
        remove_flow(self, self->by_age);
    flow *added = xcalloc(1, sizeof *added);
    added->id = id;
    HASH_ADD(hh, self->by_id, id, sizeof id, added);
    xcheck_ok(HASH_ADDED(added));
    return added;
}

/* Returns the datagram that this one is a copy of. If there is none, remembers this one. */
static const seen_datagram *find_original(flows *self, const udp_datagram *in, uint64_t flow_id,
                                          bool in_any_flow)
{
    uint64_t digest = digest_of(in->data, in->size, in_any_flow ? 0 : flow_id);
    seen_datagram *seen = &self->seen[digest % REMEMBERED_DATAGRAMS];
    if (seen->digest == digest && in->time_us < seen->time_us + COPY_WITHIN_US)
        return seen;
    *seen = (seen_datagram){.digest = digest, .flow_id = flow_id, .time_us = in->time_us};
    return NULL;
}

static flow_direction read_from_player(flows *self, const udp_datagram *in)
{
    uint64_t id = flow_id_of(&in->from, &in->to);
    flow *known = find(self, id);
    const seen_datagram *original = find_original(self, in, id, true);
    if (original) {
        if (known && original->flow_id != id) /* it began with a copy whose original was missed */
            remove_flow(self, known);
        return FLOW_IGNORED;
    }
    if (known)
        DL_DELETE(self->by_age, known);
    else
        known = add_flow(self, id);
    DL_APPEND(self->by_age, known);
    return FLOW_FROM_PLAYER;
}

/* If both ends use the port, only a connect shows which of them is the player. */
static bool is_from_player(const flows *self, const udp_datagram *in)
{
    parsed_datagram header;
    if (in->to.port != self->server_port)
        return false;
    if (in->from.port != self->server_port || find(self, flow_id_of(&in->from, &in->to)))
        return true;
    return format_read_header(in->data, in->size, &header) &&
           header.slot == ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

flow_direction flows_read(flows *self, const udp_datagram *datagram)
{
    if (is_from_player(self, datagram))
        return read_from_player(self, datagram);
    if (datagram->from.port != self->server_port)
        return FLOW_IGNORED;
    uint64_t id = flow_id_of(&datagram->to, &datagram->from);
    if (!find(self, id) || find_original(self, datagram, id, false))
        return FLOW_IGNORED;
    return FLOW_FROM_SERVER;
}
