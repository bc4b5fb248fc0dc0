/* The one rule for a connection's life, on both sides: any datagram keeps it, and silence ends it.
 * ENet's own timeouts are off, since only an acknowledgement resets them. */
#include "gateway/proxy/tunnel.h"

/* A player who is told to go while its game is stalled reads why when it wakes. */
enum { PLAYER_LINGER_MS = 30000 };

static void note_stall(const forwarder *owner, tunnel_side *one, uint64_t stall_ms)
{
    bool heard_before = one->heard_ms + stall_ms + SILENT_MS > owner->now_ms;
    if (heard_before && stall_ms >= SILENT_MS && stall_ms > one->stall_ms)
        one->stall_ms = stall_ms;
}

void tunnel_note_stall(tunnel *self, uint64_t stall_ms)
{
    note_stall(self->owner, &self->player, stall_ms);
    note_stall(self->owner, &self->server, stall_ms);
}

static void check_connect(tunnel *self)
{
    const forwarder *owner = self->owner;
    if (self->server.state != TUNNEL_SIDE_CONNECTING || self->is_probe)
        return;
    /* A newcomer waits for a hung server as long as those who are connected to it do. */
    if (owner->health.hung)
        self->server.waiting_ms = owner->now_ms;
    if (forwarder_waited_ms(owner, self->server.waiting_ms) >= UPSTREAM_CONNECT_MS)
        tunnel_fail(self, &self->server, (tunnel_ending){.why = health_explain(self)});
}

static tunnel_end explain_silent_server(forwarder *owner, const tunnel_side *server)
{
    if (!address_equal(&server->peer->address, &owner->upstream))
        return END_SERVER_SILENT;
    bool heard_since = owner->health.heard_ms > server->heard_ms + SILENT_MS / 2;
    if (heard_since && !owner->health.doubted_since_ms)
        return END_SERVER_FORGOT;
    health_doubt(owner);
    return END_SERVER_SILENT;
}

static void check_silence(tunnel *self, tunnel_side *side)
{
    forwarder *owner = self->owner;
    if (side->state != TUNNEL_SIDE_OPEN ||
        forwarder_waited_ms(owner, side->heard_ms) < owner->config.timeout_ms)
        return;
    tunnel_end why = side == &self->player ? END_PLAYER_SILENT : explain_silent_server(owner, side);
    tunnel_fail(self, side,
                (tunnel_ending){.why = why,
                                .silence_ms = owner->config.timeout_ms,
                                .stall_ms = side->stall_ms});
}

static void check_close(const forwarder *owner, tunnel_side *side, uint64_t patience_ms)
{
    if (side->state != TUNNEL_SIDE_CLOSING)
        return;
    if (side->backlog < side->closing_backlog) {
        side->closing_backlog = side->backlog;
        side->waiting_ms = owner->now_ms;
    }
    if (forwarder_waited_ms(owner, side->waiting_ms) >= patience_ms)
        tunnel_side_drop(side, side->close_code);
}

void tunnel_check_timeouts(tunnel *self)
{
    const forwarder *owner = self->owner;
    check_connect(self);
    check_silence(self, &self->player);
    check_silence(self, &self->server);
    check_close(owner, &self->player, owner->config.timeout_ms + PLAYER_LINGER_MS);
    check_close(owner, &self->server, owner->config.timeout_ms);
    peer_limit_backoff(self->player.peer);
    peer_limit_backoff(self->server.peer);
}
