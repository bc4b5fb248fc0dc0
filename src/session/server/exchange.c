#include "session/server/exchange/exchange.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/util.h"
#include "session/server/core/server_peer.h"
#include "session/server/exchange/streams.h"

/* NULL if there is no such player, or memory runs out. */
static peer_exchange *peer_exchange_get(pt_session *session, server_peer *peer)
{
    if (peer && !peer->exchange && exchange_state_get(session) &&
        (peer->exchange = malloc(sizeof(peer_exchange)))) {
        *peer->exchange = (peer_exchange){
            .peer = peer,
            .calls = {.registry = &session->exchange->registry, .peer = peer->entry.id},
            .input_lag_ms = PT_UNKNOWN};
        DL_APPEND(session->exchange->peers, peer->exchange);
    }
    return peer ? peer->exchange : NULL;
}

bool pt_session_add_method(pt_session *session, const pt_method *method, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(method, error) ||
        !exchange_state_for_setup(session, error))
        return false;
    return rpc_add_method(&session->exchange->registry, method, error);
}

bool pt_session_set_pace(pt_session *session, const pt_pace *pace, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(pace, error) ||
        !exchange_state_for_setup(session, error))
        return false;
    return pacer_configure(&session->exchange->pace, pace, error);
}

double pt_session_time(const pt_session *session)
{
    return session && session->exchange ? (double)session->exchange->elapsed_ms : PT_UNKNOWN;
}

pt_id pt_session_request(pt_session *session, pt_id peer, const pt_query *query, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(query, error))
        return 0;
    peer_exchange *to = peer_exchange_get(session, server_peer_find_player(session, peer));
    if (!to)
        error_set(error, "that peer is not a player");
    return to ? rpc_send_request(&to->calls, to->peer->conn, query, error) : 0;
}

static bool answer(pt_session *session, pt_id id, pt_id question, pt_bytes payload, const char *why)
{
    const server_peer *peer = server_peer_find_player(session, id);
    if (!peer || !peer->exchange)
        return false;
    return rpc_send_answer(&peer->exchange->calls, peer->conn, question, payload, why);
}

bool pt_session_reply(pt_session *session, pt_id peer, pt_id question, pt_bytes payload)
{
    return answer(session, peer, question, payload, NULL);
}

bool pt_session_reject(pt_session *session, pt_id peer, pt_id question, const char *why)
{
    return answer(session, peer, question, (pt_bytes){0}, why ? why : "");
}

void exchange_begin_poll(pt_session *session)
{
    server_exchange *self = session->exchange;
    if (!self)
        return;
    poll_arena_reset(&self->registry.arena);
    if (!self->started) {
        self->started = true;
        self->origin_ms = session->now_ms;
        self->steps.hz = self->pace.simulation_hz;
        self->frames.hz = self->pace.snapshot_hz;
    }
    self->elapsed_ms = session->now_ms - self->origin_ms;
}

static void on_clock(const server_exchange *self, peer_exchange *from, message *in, outbox *answers)
{
    from->input_lag_ms = get_figure(in, CLOCK_INPUT_LAG);
    draft out = outbox_add(answers, PLAY_CLOCK);
    put_uint(out, CLOCK_SENT, get_uint(in, CLOCK_SENT));
    put_uint(out, CLOCK_TIME, self->elapsed_ms);
}

void exchange_receive(pt_session *session, server_peer *peer, message *in, outbox *answers)
{
    bool ours = in->type >= PLAY_QUESTION && in->type <= PLAY_CLOCK;
    peer_exchange *from = ours ? peer_exchange_get(session, peer) : NULL;
    if (!from)
        return;
    if (in->type == PLAY_QUESTION || in->type == PLAY_ANSWER)
        rpc_receive(&from->calls, peer->conn, in);
    else if (in->type == PLAY_WANT)
        streams_on_want(session->exchange, from, in);
    else if (in->type == PLAY_INPUTS)
        streams_on_inputs(session->exchange, from, in);
    else if (in->type == PLAY_CLOCK)
        on_clock(session->exchange, from, in, answers);
}

static void update_peers(pt_session *session, bool snapshot_due)
{
    server_exchange *self = session->exchange;
    for (peer_exchange *one = self->peers, *next; one; one = next) {
        bool connected = one->peer && one->peer->conn;
        rpc_update(&one->calls, connected, session->now_ms);
        if (snapshot_due && connected)
            streams_send(self, one);
        next = one->next;
        if (!connected && !one->peer) {
            DL_DELETE(self->peers, one);
            free(one);
        }
    }
}

void exchange_update(pt_session *session)
{
    server_exchange *self = session->exchange;
    if (!self || !self->started)
        return;
    for (uint64_t due = pacer_due(&self->steps, self->elapsed_ms); due && self->pace.step; due--)
        self->pace.step(self->pace.user, 1.0 / self->steps.hz);
    bool is_new = !self->pace.step || self->steps.steps != self->snapshot_step;
    bool snapshot_due = is_new && pacer_due(&self->frames, self->elapsed_ms) > 0;
    self->snapshot_step = snapshot_due ? self->steps.steps : self->snapshot_step;
    update_peers(session, snapshot_due);
}

void exchange_detach_peer(server_peer *peer)
{
    if (peer->exchange)
        peer->exchange->peer = NULL;
    peer->exchange = NULL;
}

void exchange_close(pt_session *session)
{
    if (!session->exchange)
        return;
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        exchange_detach_peer(peer);
    update_peers(session, false);
    rpc_registry_release(&session->exchange->registry);
    free(session->exchange);
    session->exchange = NULL;
}

void exchange_publish_stats(pt_session *session, const server_peer *peer)
{
    const peer_exchange *own = peer->exchange;
    pt_agent *agent = session->agent;
    pt_id id = peer->entry.id;
    if (own && own->calls.sent + own->calls.received > 0) {
        pt_agent_set_peer_detail(agent, id, "requests_in", pt_uint(own->calls.received));
        pt_agent_set_peer_detail(agent, id, "requests_out", pt_uint(own->calls.sent));
        pt_agent_set_peer_detail(agent, id, "requests_failed", pt_uint(own->calls.failed));
    }
    if (own && own->input_lag_ms >= 0)
        pt_agent_set_peer_detail(agent, id, "input_lag_ms",
                                 pt_uint((uint64_t)(own->input_lag_ms + 0.5)));
    pt_agent_set_peer_detail(agent, id, "send_backlog_bytes", pt_uint(link_backlog(peer->conn)));
}
