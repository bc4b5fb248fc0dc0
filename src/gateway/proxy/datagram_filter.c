/* What the gateway learns from raw datagrams: who was heard, in which format, and what ENet is
 * about to ignore. */
#include "gateway/proxy/datagram_format.h"
#include "gateway/proxy/tunnel.h"
#include "net/enet/datagram.h"

/* What arrived during a stall is read just after it, and does not show that the sender still runs.
 */
enum { CATCH_UP_MS = 1000 };

static void note_heard(tunnel *way, tunnel_side *from)
{
    forwarder *owner = way->owner;
    from->heard_ms = owner->now_ms;
    if (owner->now_ms - owner->resumed_ms >= CATCH_UP_MS)
        from->stall_ms = 0;
    if (from == &way->server && address_equal(&from->peer->address, &owner->upstream))
        owner->health.heard_ms = owner->now_ms;
    if (from->first) /* its acknowledgements may make room */
        tunnel_needs_flush(way);
}

static bool filter_connection(const ENetPeer *sender)
{
    datagram_summary summary = format_summarise(sender->host);
    /* ENet would take whatever the range coder makes of another compressor's bytes as commands. */
    bool unreadable = summary.compressed && !summary.readable;
    tunnel *way = sender->data;
    if (!way)
        return !unreadable;
    tunnel_side *from = sender == way->player.peer ? &way->player : &way->server;
    note_heard(way, from);
    if (unreadable) {
        from->unreadable++;
        return false;
    }
    from->range_coded |= summary.compressed;
    if (summary.readable && summary.largest_size > sender->host->maximumPacketSize)
        *(summary.largest_is_reliable ? &from->oversize_reliable : &from->oversize_unreliable) =
            summary.largest_size;
    return true;
}

static bool filter_upstream(void *user)
{
    const host_filter *self = user;
    const ENetPeer *sender = datagram_sender(self->hook.host);
    if (!sender || !filter_connection(sender))
        return false;
    const tunnel *way = sender->data;
    format_set_compression(sender->host, way && way->server.range_coded);
    return true;
}

static bool has_players_at_server(const ENetHost *host)
{
    for (size_t i = 0; i < host->peerCount; i++) {
        const tunnel *way = host->peers[i].data;
        if (way && way->server.state == TUNNEL_SIDE_OPEN)
            return true;
    }
    return false;
}

/* A host has one checksum for all its peers. Those who lack the server's cannot play in any case,
 * so they do not keep out a player who has it. */
static bool may_change_checksum(const host_filter *self, bool crc32)
{
    const server_health *health = &self->owner->health;
    if (health->accepted_ms && crc32 == health->crc32)
        return !has_players_at_server(self->hook.host);
    return host_is_empty(self->hook.host);
}

/* A player who was told to go, and has not been heard since, gives up its slot when none is free.
 */
static void make_room(const host_filter *self)
{
    const ENetHost *host = self->hook.host;
    tunnel_side *oldest = NULL;
    for (size_t i = 0; i < host->peerCount; i++) {
        tunnel *way = host->peers[i].data;
        if (host->peers[i].state == ENET_PEER_STATE_DISCONNECTED)
            return;
        if (way && way->player.state == TUNNEL_SIDE_CLOSING &&
            (!oldest || way->player.heard_ms < oldest->heard_ms))
            oldest = &way->player;
    }
    if (oldest && forwarder_waited_ms(self->owner, oldest->heard_ms) >= SILENT_MS)
        tunnel_side_drop(oldest, oldest->close_code);
}

static bool refuse(const host_filter *self, tunnel_end why)
{
    const forwarder_config *config = &self->owner->config;
    config->handlers->refused(config->user, &self->hook.host->receivedAddress, why);
    return false;
}

static bool filter_front(void *user)
{
    const host_filter *self = user;
    ENetHost *host = self->hook.host;
    const ENetPeer *sender = datagram_sender(host);
    if (sender)
        return filter_connection(sender);
    connect_format format = format_of_connect(host);
    if (format.kind == CONNECT_NONE)
        return true;
    if (format.kind == CONNECT_DTLS)
        return refuse(self, END_DTLS);
    if (format.kind == CONNECT_OTHER_COMPRESSOR)
        return refuse(self, END_PLAYER_COMPRESSOR);
    if (format.kind == CONNECT_OTHER_CHECKSUM)
        return refuse(self, END_OTHER_CHECKSUM);
    if (format.crc32 != (host->checksum != NULL) && !may_change_checksum(self, format.crc32))
        return refuse(self, format.crc32 ? END_HAS_CHECKSUM : END_NO_CHECKSUM);
    /* The limit is for all front hosts together. A full ENet server does not answer either. */
    if (self->owner->front_count > 1 && self->owner->player_sockets >= self->owner->config.players)
        return false;
    make_room(self);
    format_set_checksum(host, format.crc32);
    /* It compresses only while every peer can read that. */
    if (!format.range_coder || host_is_empty(host))
        format_set_compression(host, format.range_coder);
    return true;
}

static bool install(host_filter *self, forwarder *owner, ENetHost *host, bool (*filter)(void *))
{
    *self = (host_filter){
        .hook = {.host = host, .stage = INTERCEPT_OBSERVE, .filter = filter, .user = self},
        .owner = owner};
    host->maximumPacketSize = host->maximumWaitingData = owner->config.buffer_bytes;
    format_prepare_host(host, owner->range_coder);
    return intercept_add(&self->hook);
}

bool filter_front_host(host_filter *self, forwarder *owner, ENetHost *host)
{
    return install(self, owner, host, filter_front);
}

bool filter_upstream_host(host_filter *self, forwarder *owner, ENetHost *host, bool crc32)
{
    format_set_checksum(host, crc32);
    return install(self, owner, host, filter_upstream);
}
