#include "gateway/proxy/health.h"

#include "base/util.h"
#include "gateway/proxy/server_conn.h"
#include "gateway/proxy/state.h"
#include "gateway/proxy/tunnel.h"

enum {
    SLOW_CONNECT_MS = 1000,
    DOWN_AFTER_SUSPECT_MS = 1500,
    /* A probe that is dropped unanswered may hold one of the server's slots until it times out. */
    PROBE_LINGER_MS = 2000
};

void health_suspect(forwarder *self)
{
    if (!self->health.suspected_since_ms)
        self->health.suspected_since_ms = self->now_ms;
}

static bool server_answers(const forwarder *self)
{
    return self->health.heard_ms && self->now_ms - self->health.heard_ms < LINK_SILENT_MS;
}

tunnel_end health_explain(const tunnel *unanswered)
{
    const server_health *health = &unanswered->proxy->health;
    if (!unanswered->server.peer)
        return END_NO_ADDRESS;
    if (!server_answers(unanswered->proxy))
        return END_UNREACHABLE;
    if (health->accepted_ms && unanswered->crc32 != health->crc32)
        return unanswered->crc32 ? END_HAS_CHECKSUM : END_NO_CHECKSUM;
    return health->connections ? END_FULL : END_UNREACHABLE;
}

/* Counts the connections, and returns true if the server should have sent something by now. */
static bool check_connections(forwarder *self)
{
    server_health *health = &self->health;
    bool slow_connect = false;
    health->connections = 0;
    for (const tunnel *one = self->tunnels; one; one = one->next) {
        const tunnel_side *server = &one->server;
        if (one->is_probe || !server->peer ||
            !address_equal(&server->peer->address, &self->upstream))
            continue;
        /* A connection that has been silent since the server accepted another was forgotten. */
        health->connections +=
            server->state == TUNNEL_SIDE_OPEN && server->heard_ms >= health->accepted_ms;
        slow_connect |= server->state == TUNNEL_SIDE_CONNECTING &&
                        forwarder_waited_ms(self, server->waiting_ms) >= SLOW_CONNECT_MS;
    }
    uint64_t silence_ms = forwarder_waited_ms(self, health->heard_ms);
    health->hung = health->connections && silence_ms >= LINK_SILENT_MS;
    return health->hung || (slow_connect && silence_ms >= SLOW_CONNECT_MS);
}

/* Each probe is one connect that is resent for as long as needed, so a server that resumes and
 * finds many copies treats them as one. */
static void update_probes(forwarder *self, bool wanted)
{
    server_health *health = &self->health;
    if (wanted)
        health->probes_wanted_ms = self->now_ms;
    for (size_t i = 0; i < COUNT(health->probes); i++) {
        if (wanted && !health->probes[i]) {
            health->probes[i] = tunnel_create(self, self->config.channels, 0, i == 1);
            health->probes[i]->is_probe = true;
            server_conn_redial(health->probes[i]);
        }
        if (health->probes[i] && self->now_ms - health->probes_wanted_ms >= PROBE_LINGER_MS)
            tunnel_side_drop(&health->probes[i]->server, 0);
    }
}

void health_tick(forwarder *self)
{
    server_health *health = &self->health;
    bool was_down = health->down;
    if (health->heard_ms >= health->suspected_since_ms) {
        health->down = false;
        health->suspected_since_ms = 0;
    }
    if (check_connections(self))
        health_suspect(self);
    bool suspected = health->suspected_since_ms != 0;
    health->down |=
        suspected && forwarder_waited_ms(self, health->suspected_since_ms) >= DOWN_AFTER_SUSPECT_MS;
    update_probes(self, suspected);
    if (health->down != was_down)
        self->config.handlers->server_down(self->config.user, health->down);
}
