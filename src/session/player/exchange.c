#include "session/player/exchange.h"

#include <stdlib.h>

#include "base/util.h"
#include "session/player/connection.h"
#include "session/player/state.h"
#include "session/player/streams.h"

/* NULL unless the player is admitted and still connected. */
static link_conn *conn_of(const pt_player *player)
{
    return player->id ? player->conn : NULL;
}

bool pt_player_add_method(pt_player *player, const pt_method *method, pt_error *error)
{
    if (!check_not_null(player, error) || !check_not_null(method, error) ||
        !player_exchange_begin_setup(player, error))
        return false;
    return rpc_add_method(&player->exchange->registry, method, error);
}

bool pt_player_set_pace(pt_player *player, const pt_pace *pace, pt_error *error)
{
    if (!check_not_null(player, error) || !check_not_null(pace, error) ||
        !player_exchange_begin_setup(player, error))
        return false;
    return pacer_configure(&player->exchange->pace, pace, error);
}

double pt_player_server_time(const pt_player *player)
{
    if (!player || !player->exchange)
        return PT_UNKNOWN;
    return server_clock_read(&player->exchange->clock, player->now_ms);
}

pt_id pt_player_request(pt_player *player, const pt_query *query, pt_error *error)
{
    if (!check_not_null(player, error) || !check_not_null(query, error))
        return 0;
    if (player->exchange)
        return rpc_send_request(&player->exchange->calls, conn_of(player), query, error);
    error_set(error, "method %u is not registered", query->method);
    return 0;
}

static bool answer(pt_player *player, pt_id question, pt_bytes payload, const char *why)
{
    if (!player || !player->exchange)
        return false;
    return rpc_send_answer(&player->exchange->calls, conn_of(player), question, payload, why);
}

bool pt_player_reply(pt_player *player, pt_id question, pt_bytes payload)
{
    return answer(player, question, payload, NULL);
}

bool pt_player_reject(pt_player *player, pt_id question, const char *why)
{
    return answer(player, question, (pt_bytes){0}, why ? why : "");
}

void player_exchange_begin_poll(pt_player *player)
{
    if (player->exchange)
        poll_arena_reset(&player->exchange->registry.arena);
}

void player_exchange_receive(pt_player *player, message *in)
{
    player_exchange *self =
        in->type == PLAY_QUESTION ? player_exchange_get(player) : player->exchange;
    if (!self)
        return;
    if (in->type == PLAY_QUESTION || in->type == PLAY_ANSWER)
        rpc_receive(&self->calls, player->conn, in);
    else if (in->type == PLAY_FRAME)
        streams_on_frame(self, in, player->now_ms);
    else if (in->type == PLAY_CLOCK)
        server_clock_add_reading(&self->clock, get_uint(in, CLOCK_SENT), get_uint(in, CLOCK_TIME),
                                 player->now_ms);
}

static void send_latest(const pt_player *player, player_exchange *self)
{
    outbox box;
    outbox_open(&box, player->conn, DELIVER_LATEST);
    if (server_clock_update(&self->clock, player->now_ms)) {
        draft out = outbox_add(&box, PLAY_CLOCK);
        put_uint(out, CLOCK_SENT, player->now_ms);
        put_figure(out, CLOCK_INPUT_LAG, self->input_lag_ms);
    }
    streams_send_inputs(self, &box, player->now_ms);
    outbox_send(&box);
}

void player_exchange_update(pt_player *player)
{
    player_exchange *self = player->exchange;
    if (!self)
        return;
    if (conn_of(player) && !self->begun) {
        outbox box;
        self->begun = true;
        self->origin_ms = player->now_ms;
        self->steps.hz = self->pace.simulation_hz;
        outbox_open(&box, player->conn, DELIVER_RELIABLE);
        streams_write_want(self, &box);
        player_connection_send(player, &box);
    }
    uint64_t due = self->pace.step ? pacer_due(&self->steps, player->now_ms - self->origin_ms) : 0;
    for (; due > 0 && conn_of(player); due--)
        self->pace.step(self->pace.user, 1.0 / self->steps.hz);
    rpc_update(&self->calls, player->conn != NULL, player->now_ms);
    if (conn_of(player) && self->input_count + self->snapshot_count > 0)
        send_latest(player, self);
}

void player_exchange_close(pt_player *player)
{
    player_exchange *self = player->exchange;
    if (!self)
        return;
    rpc_update(&self->calls, false, player->now_ms);
    rpc_registry_release(&self->registry);
    streams_release(self);
    free(self);
    player->exchange = NULL;
}
