#include "wrap/own_link.h"

#include <string.h>

#include "app/xalloc.h"
#include "net/enet/host.h"
#include "wrap/sockets.h"

enum { RETRY_MS = 1000 };

static size_t decompress(void *context, const enet_uint8 *data, size_t size, enet_uint8 *out,
                         size_t limit)
{
    datagram_body body;
    size_t expanded = format_decompress(context, data, size, &body);
    if (expanded == 0 || expanded > limit)
        return 0;
    memcpy(out, body.at, expanded);
    return expanded;
}

/* The socket that players use if one is known, and otherwise each in turn. */
static server_socket *choose_socket(wrap *self)
{
    server_socket *candidates[SHIM_MAX_SOCKETS];
    size_t count = 0;
    for (server_socket *socket = self->sockets; socket < self->sockets + SHIM_MAX_SOCKETS;
         socket++) {
        if (socket->followed.follower && follower_has_seen_enet(socket->followed.follower))
            return socket;
        if (socket->followed.follower)
            candidates[count++] = socket;
    }
    return count ? candidates[self->own.attempts++ % count] : NULL;
}

static void dial(wrap *self)
{
    const game_profile *profile = self->session.game.profile;
    server_socket *socket = choose_socket(self);
    if (!socket)
        return;
    self->own.next_dial_ms = self->now_ms + RETRY_MS;
    socket_address address = socket_address_from_here(socket, true);
    ENetAddress server = address_to_enet(&address);
    ENetHost *host = socket_address_has_ipv4(&address)
                         ? host_for_dialling(&server, (size_t)profile->channels, NULL)
                         : NULL;
    if (!host)
        return;
    format_detector *format = follower_format(socket->followed.follower);
    enet_host_compress(host, &(ENetCompressor){.context = format, .decompress = decompress});
    host->checksum = format_has_checksum(format, profile->checksum == 1) ? enet_crc32 : NULL;
    self->own.host = host;
    self->own.socket = socket;
    self->own.peer = xcheck(host_connect(host, &server, (size_t)profile->channels,
                                         (uint32_t)profile->own_connect_data));
    self->own.connect_id = self->own.peer->connectID;
}

static void discard(void *user, const ENetEvent *event)
{
    (void)user;
    if (event->type == ENET_EVENT_TYPE_RECEIVE)
        enet_packet_destroy(event->packet);
}

static bool has_failed(const wrap *self)
{
    ENetPeerState state = self->own.peer->state;
    bool overdue = self->now_ms >= self->own.next_dial_ms;
    return state == ENET_PEER_STATE_DISCONNECTED || (overdue && !self->session.game.tracker.own);
}

void own_link_update(wrap *self)
{
    bool wanted = self->session.game.profile->own_link;
    if (self->own.host && (!wanted || has_failed(self)))
        own_link_close(self);
    if (wanted && !self->own.host && !self->session.game.tracker.own &&
        self->now_ms >= self->own.next_dial_ms)
        dial(self);
    if (self->own.host)
        host_pump(self->own.host, discard, NULL);
}

bool own_link_is(const wrap *self, const connection *opened)
{
    return self->own.connect_id && opened->id.connect_id == self->own.connect_id;
}

bool own_link_has_channel(const wrap *self, uint8_t channel)
{
    return self->own.host && self->own.peer->state == ENET_PEER_STATE_CONNECTED &&
           channel < self->own.peer->channelCount;
}

void own_link_send(wrap *self, const layout *message, const buffer *packet)
{
    ENetPacket *made =
        xcheck(enet_packet_create(packet->data, packet->size, send_mode_flags(message->mode)));
    if (enet_peer_send(self->own.peer, message->send_channel, made) != 0)
        enet_packet_destroy(made);
    enet_host_flush(self->own.host);
}

pt_socket own_link_socket(const wrap *self)
{
    return self->own.host ? self->own.host->socket : -1;
}

void own_link_close(wrap *self)
{
    if (!self->own.host)
        return;
    enet_peer_disconnect_now(self->own.peer, 0);
    host_destroy(self->own.host);
    self->own.host = NULL;
    self->own.socket = NULL;
}
