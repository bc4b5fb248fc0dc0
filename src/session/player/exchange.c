#include "session/player/exchange.h"

#include "base/util.h"
#include "session/player/connection.h"
#include "session/player/streams.h"

/* NULL unless the player is admitted and still connected. */
static link_conn *conn_of(const pt_player *player)
{
    return player->id ? player->conn : NULL;
}

void player_exchange_init(pt_player *player)
{
    player->registry.inbound = PT_TO_PLAYER;
    player->calls.registry = &player->registry;
    player->input_lag_ms = PT_UNKNOWN;
    pacer_configure(&player->pace, NULL, NULL);
}

bool pt_player_add_method(pt_player *player, const pt_method *method, pt_error *error)
{
    if (!check_not_null(method, error) || !streams_check_setup(player, error))
        return false;
    return rpc_add_method(&player->registry, method, error);
}

bool pt_player_set_pace(pt_player *player, const pt_pace *pace, pt_error *error)
{
    if (!check_not_null(pace, error) || !streams_check_setup(player, error))
        return false;
    return pacer_configure(&player->pace, pace, error);
}

double pt_player_server_time(const pt_player *player)
{
    return player ? server_clock_read(&player->clock, player->game_ms) : PT_UNKNOWN;
}

pt_id pt_player_request(pt_player *player, const pt_query *query, pt_error *error)
{
    if (!check_not_null(player, error) || !check_not_null(query, error))
        return 0;
    return rpc_send_request(&player->calls, conn_of(player), query, error);
}

bool pt_player_reply(pt_player *player, pt_id question, pt_bytes payload)
{
    if (!player)
        return false;
    return rpc_send_answer(&player->calls, conn_of(player), question, payload, NULL);
}

bool pt_player_reject(pt_player *player, pt_id question, const char *why)
{
    if (!player)
        return false;
    return rpc_send_answer(&player->calls, conn_of(player), question, (pt_bytes){0},
                           why ? why : "");
}

void player_exchange_receive(pt_player *player, message *in)
{
    if (in->type == PLAY_QUESTION) {
        rpc_on_question(&player->calls, player->conn, in);
    } else if (in->type == PLAY_ANSWER) {
        rpc_on_answer(&player->calls, in);
    } else if (in->type == PLAY_FRAME) {
        streams_store_snapshot(player, in);
        streams_read_input_acks(player, in);
    } else if (in->type == PLAY_CLOCK && !player->freeze.stopped) {
        server_clock_add_reading(&player->clock, get_uint(in, CLOCK_SENT), get_uint(in, CLOCK_TIME),
                                 player->game_ms);
    }
}

void player_exchange_update(pt_player *player)
{
    outbox box;
    uint64_t now_ms = player->game_ms;
    if (conn_of(player) && !player->steps.hz) {
        player->admitted_ms = now_ms;
        player->steps.hz = player->pace.simulation_hz;
        outbox_open(&box, player->conn, DELIVER_RELIABLE);
        streams_write_want(player, &box);
        player_connection_send(player, &box);
    }
    uint64_t due = player->pace.step ? pacer_due(&player->steps, now_ms - player->admitted_ms) : 0;
    for (; due > 0 && conn_of(player); due--)
        player->pace.step(player->pace.user, 1.0 / player->steps.hz);
    rpc_update(&player->calls, player->conn != NULL, now_ms);
    if (!conn_of(player) || player->inputs.count + player->snapshots.count == 0)
        return;
    outbox_open(&box, player->conn, DELIVER_LATEST);
    if (server_clock_update(&player->clock, now_ms)) {
        draft out = outbox_add(&box, PLAY_CLOCK);
        put_uint(out, CLOCK_SENT, now_ms);
        put_figure(out, CLOCK_INPUT_LAG, player->input_lag_ms);
    }
    streams_send_inputs(player, &box);
    outbox_send(&box);
}

void player_exchange_close(pt_player *player)
{
    rpc_update(&player->calls, false, player->game_ms);
    rpc_registry_release(&player->registry);
    streams_release(player);
}
