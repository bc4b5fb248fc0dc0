#include "tap/tap_session.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"

/* A capture cannot see whether a silent server is running, so it allows for a stall this long. */
enum { STALL_MS = 10000 };

tap_session *tap_session_open(const game_session_config *game, uint16_t port, pt_error *error)
{
    tap_session *self = xcalloc(1, sizeof *self);
    follow_session_config config = {
        .game = *game, .is_capture = true, .may_be_player = game->offline != NULL};
    config.game.watch_only = "tap is watch-only; to moderate, start the server with `peertop wrap`";
    self->parser.port = port;
    self->flows = flows_create(port);
    if (!follow_session_open(&self->follow, &config, error)) {
        tap_session_close(self);
        return NULL;
    }
    pt_agent_set_fact(self->follow.game.agent, "tap", pt_text("watch-only"));
    return self;
}

void tap_session_close(tap_session *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->server_count; i++)
        followed_socket_close(&self->servers[i].socket);
    follow_session_close(&self->follow);
    flows_destroy(self->flows);
    free(self);
}

/* An unused place, or else that of the address without ENet that has been idle longest. */
static tapped_server *find_room(tap_session *self)
{
    if (self->server_count < TAP_MAX_SERVERS)
        return &self->servers[self->server_count++];
    tapped_server *idlest = NULL;
    for (tapped_server *one = self->servers; one < self->servers + TAP_MAX_SERVERS; one++)
        if (!follower_has_seen_enet(one->socket.follower) &&
            (!idlest || one->used_us < idlest->used_us))
            idlest = one;
    if (!idlest && !self->is_crowded)
        follow_session_warn(&self->follow, "follow",
                            "more than %d server addresses use port %u; the rest are not followed",
                            TAP_MAX_SERVERS, self->parser.port);
    self->is_crowded |= !idlest;
    return idlest;
}

/* NULL if there are too many. */
static tapped_server *server_at(tap_session *self, const socket_address *address)
{
    for (tapped_server *one = self->servers; one < self->servers + self->server_count; one++)
        if (memcmp(one->ip, address->ip, sizeof one->ip) == 0)
            return one;
    tapped_server *added = find_room(self);
    if (!added)
        return NULL;
    followed_socket_close(&added->socket);
    followed_socket_open(&added->socket, &self->follow);
    memcpy(added->ip, address->ip, sizeof added->ip);
    return added;
}

void tap_session_read(tap_session *self, const udp_datagram *datagram)
{
    flow_direction direction = flows_read(self->flows, datagram);
    if (direction == FLOW_IGNORED)
        return;
    bool from_player = direction == FLOW_FROM_PLAYER;
    tapped_server *server = server_at(self, from_player ? &datagram->to : &datagram->from);
    if (!server)
        return;
    follower *follower = server->socket.follower;
    const follow_datagram seen = {.time_us = datagram->time_us,
                                  .from_player = from_player,
                                  .player = from_player ? datagram->from : datagram->to,
                                  .data = datagram->data,
                                  .size = datagram->size};
    server->used_us = datagram->time_us;
    self->answers += !from_player;
    follower_read(follower, &seen);
    if (!self->has_enet)
        self->has_enet = follower_has_seen_enet(follower) ||
                         follower_read_connect(follower, &seen, &(connection_id){0});
}

void tap_session_advance(tap_session *self, uint64_t now_ms)
{
    for (size_t i = 0; i < self->server_count; i++)
        follower_advance(self->servers[i].socket.follower, now_ms, now_ms - MIN(now_ms, STALL_MS));
}

void tap_session_note_gap(tap_session *self, uint64_t now_ms)
{
    for (size_t i = 0; i < self->server_count; i++)
        follower_note_gap(self->servers[i].socket.follower, now_ms);
}
