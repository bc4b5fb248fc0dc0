#include "gateway/proxy/tunnel.h"

#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "gateway/proxy/state.h"

tunnel *tunnel_create(forwarder *proxy, size_t channels, uint32_t connect_data, bool crc32)
{
    tunnel *self = xmalloc(sizeof *self);
    *self = (tunnel){
        .proxy = proxy, .channels = channels, .connect_data = connect_data, .crc32 = crc32};
    DL_APPEND(proxy->tunnels, self);
    return self;
}

void tunnel_needs_flush(tunnel *self)
{
    if (self->unflushed)
        return;
    self->unflushed = true;
    self->next_unflushed = self->proxy->unflushed;
    self->proxy->unflushed = self;
}

void tunnel_flush_upstreams(forwarder *proxy)
{
    for (; proxy->unflushed; proxy->unflushed = proxy->unflushed->next_unflushed) {
        tunnel *one = proxy->unflushed;
        proxy->players_unflushed |= tunnel_side_feed(&one->player);
        tunnel_side_feed(&one->server);
        if (one->upstream)
            enet_host_flush(one->upstream);
        one->unflushed = false;
    }
}

void tunnel_flush_all(forwarder *proxy)
{
    tunnel_flush_upstreams(proxy);
    for (size_t i = 0; proxy->players_unflushed && i < proxy->player_host_count; i++)
        enet_host_flush(proxy->player_hosts[i].host);
    proxy->players_unflushed = false;
}

bool tunnel_reaches(const tunnel *self, bool to_player, uint8_t channel)
{
    const tunnel_side *to = to_player ? &self->player : &self->server;
    return to->state == TUNNEL_SIDE_OPEN && channel < to->peer->channelCount;
}

void tunnel_send(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet)
{
    tunnel_side_send(to_player ? &self->player : &self->server, channel, packet);
    if (to_player)
        self->proxy->players_unflushed = true;
    else
        tunnel_needs_flush(self);
}

void tunnel_close_player(tunnel *self, uint32_t code)
{
    tunnel_side_close(&self->player, code, self->proxy->now_ms);
    self->proxy->players_unflushed = true;
}

/* A server side that is still connecting is closed after it has delivered the early packets. */
void tunnel_close_server(tunnel *self, uint32_t code)
{
    if (self->server.state == TUNNEL_SIDE_CONNECTING)
        self->server.close_code = code;
    tunnel_side_close(&self->server, code, self->proxy->now_ms);
    tunnel_needs_flush(self);
}

void tunnel_report_end(tunnel *self, tunnel_ending ending)
{
    void *data = self->data;
    self->data = NULL;
    if (data)
        self->proxy->config.handlers->ended(self->proxy->config.user, data, &ending);
}

void tunnel_close(tunnel *self, uint32_t code)
{
    self->data = NULL;
    tunnel_close_player(self, code);
    tunnel_close_server(self, 0);
}

void tunnel_fail(tunnel *self, tunnel_side *faulty, tunnel_ending ending)
{
    tunnel_report_end(self, ending);
    if (faulty)
        tunnel_side_drop(faulty, 0);
    tunnel_close(self, self->proxy->config.unreachable_code);
}
