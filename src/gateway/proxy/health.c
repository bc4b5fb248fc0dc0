/* Whether the server answers. A server that is down and one that is full both ignore a connect, so
 * the evidence is its other connections, and probes while those are silent or there are none. */
#include "base/util.h"
#include "gateway/proxy/tunnel.h"

enum {
    SLOW_CONNECT_MS = 1000,
    DOWN_AFTER_DOUBT_MS = 1500,
    /* A probe that is dropped unanswered may hold one of the server's slots until it times out. */
    PROBE_LINGER_MS = 2000
};

void health_note_accepted(forwarder *self, bool crc32)
{
    self->health.accepted_ms = self->now_ms;
    self->health.crc32 = crc32;
}

void health_doubt(forwarder *self)
{
    if (!self->health.doubted_since_ms)
        self->health.doubted_since_ms = self->now_ms;
}

static bool server_answers(const forwarder *self)
{
    return self->health.heard_ms && self->now_ms - self->health.heard_ms < SILENT_MS;
}

tunnel_end health_explain(const tunnel *unanswered)
{
    const server_health *health = &unanswered->owner->health;
    if (!unanswered->server.peer)
        return END_NO_ADDRESS;
    if (!server_answers(unanswered->owner))
        return END_UNREACHABLE;
    if (health->accepted_ms && unanswered->crc32 != health->crc32)
        return unanswered->crc32 ? END_HAS_CHECKSUM : END_NO_CHECKSUM;
    return health->connections ? END_FULL : END_UNREACHABLE;
}

/* True if the server owes an answer and has given none. */
static bool survey(forwarder *self)
{
    server_health *health = &self->health;
    bool slow_connect = false;
    health->connections = 0;
    for (const tunnel *one = self->tunnels; one; one = one->next) {
        const tunnel_side *server = &one->server;
        if (one->is_probe || !server->peer ||
            !address_equal(&server->peer->address, &self->upstream))
            continue;
        /* One that it has ignored since it accepted another is one that it no longer has. */
        health->connections +=
            server->state == TUNNEL_SIDE_OPEN && server->heard_ms >= health->accepted_ms;
        slow_connect |= server->state == TUNNEL_SIDE_CONNECTING &&
                        forwarder_waited_ms(self, server->waiting_ms) >= SLOW_CONNECT_MS;
    }
    uint64_t silence_ms = forwarder_waited_ms(self, health->heard_ms);
    health->hung = health->connections && silence_ms >= SILENT_MS;
    return health->hung || (slow_connect && silence_ms >= SLOW_CONNECT_MS);
}

/* Each probe is one connect, resent for as long as it is wanted, so a server that wakes to find
 * many copies takes them for one. */
static void keep_probes(forwarder *self, bool wanted)
{
    server_health *health = &self->health;
    if (wanted)
        health->probes_wanted_ms = self->now_ms;
    for (size_t i = 0; i < COUNT(health->probes); i++) {
        if (wanted && !health->probes[i])
            health->probes[i] = tunnel_open_probe(self, i == 1);
        if (health->probes[i] && self->now_ms - health->probes_wanted_ms >= PROBE_LINGER_MS)
            tunnel_side_drop(&health->probes[i]->server, 0);
    }
}

void health_tick(forwarder *self)
{
    server_health *health = &self->health;
    bool was_down = health->down;
    if (health->heard_ms >= health->doubted_since_ms) {
        health->down = false;
        health->doubted_since_ms = 0;
    }
    if (survey(self))
        health_doubt(self);
    bool doubted = health->doubted_since_ms != 0;
    health->down |=
        doubted && forwarder_waited_ms(self, health->doubted_since_ms) >= DOWN_AFTER_DOUBT_MS;
    keep_probes(self, doubted);
    if (health->down != was_down)
        self->config.handlers->server_down(self->config.user, health->down);
}
