/* The session's side of requests and pacing. */
#include "session/server/exchange/exchange.h"

#include <stdlib.h>

#include "base/util.h"
#include "session/server/exchange/exchange_state.h"

static exchange *exchange_of(pt_session *session)
{
    if (!session->exchange && (session->exchange = calloc(1, sizeof(exchange)))) {
        session->exchange->desk.inbound = PT_TO_SESSION;
        pace_keep(&session->exchange->pace, NULL, NULL);
    }
    return session->exchange;
}

exchange *exchange_to_set_up(pt_session *session, pt_error *error)
{
    if (session->now_ms || session->last_peer || session->stopping) {
        error_set(error, "register methods and streams, and set the pace, before the first update");
        return NULL;
    }
    if (!exchange_of(session))
        error_set(error, "out of memory");
    return session->exchange;
}

/* NULL if there is no such player, or memory runs out. */
static channel *channel_of(pt_session *session, member *peer)
{
    if (peer && !peer->channel && exchange_of(session) &&
        (peer->channel = malloc(sizeof(channel)))) {
        *peer->channel =
            (channel){.peer = peer,
                      .line = {.desk = &session->exchange->desk, .peer = peer->entry.id},
                      .input_lag_ms = PT_UNKNOWN};
        DL_APPEND(session->exchange->channels, peer->channel);
    }
    return peer ? peer->channel : NULL;
}

bool pt_session_add_method(pt_session *session, const pt_method *method, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(method, error))
        return false;
    exchange *self = exchange_to_set_up(session, error);
    return self && rpc_add_method(&self->desk, method, error);
}

bool pt_session_set_pace(pt_session *session, const pt_pace *pace, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(pace, error))
        return false;
    exchange *self = exchange_to_set_up(session, error);
    return self && pace_keep(&self->pace, pace, error);
}

double pt_session_time(const pt_session *session)
{
    if (!session)
        return PT_UNKNOWN;
    return session->exchange ? (double)session->exchange->elapsed_ms : PT_UNKNOWN;
}

pt_id pt_session_request(pt_session *session, pt_id peer, const pt_query *query, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(query, error))
        return 0;
    channel *to = channel_of(session, member_playing(session, peer));
    if (!to)
        error_set(error, "that peer is not a player");
    return to ? rpc_ask(&to->line, to->peer->conn, query, error) : 0;
}

static bool answer(pt_session *session, pt_id id, pt_id question, pt_bytes payload, const char *why)
{
    const member *peer = member_playing(session, id);
    return peer && peer->channel &&
           rpc_answer(&peer->channel->line, peer->conn, question, payload, why);
}

bool pt_session_reply(pt_session *session, pt_id peer, pt_id question, pt_bytes payload)
{
    return session && answer(session, peer, question, payload, NULL);
}

bool pt_session_reject(pt_session *session, pt_id peer, pt_id question, const char *why)
{
    if (!session)
        return false;
    return answer(session, peer, question, (pt_bytes){0}, why ? why : "");
}

void exchange_begin_poll(pt_session *session)
{
    exchange *self = session->exchange;
    if (!self)
        return;
    poll_arena_recall(&self->desk.lent);
    if (!self->started) {
        self->started = true;
        self->origin_ms = session->now_ms;
        self->steps.hz = self->pace.simulation_hz;
        self->frames.hz = self->pace.snapshot_hz;
    }
    self->elapsed_ms = session->now_ms - self->origin_ms;
}

static void tell_time(const exchange *self, channel *from, message *in, outbox *answers)
{
    from->input_lag_ms = get_figure(in, CLOCK_INPUT_LAG);
    draft out = outbox_add(answers, PLAY_CLOCK);
    put_uint(out, CLOCK_SENT, get_uint(in, CLOCK_SENT));
    put_uint(out, CLOCK_TIME, self->elapsed_ms);
}

void exchange_take(pt_session *session, member *peer, message *in, outbox *answers)
{
    bool ours = in->type >= PLAY_QUESTION && in->type <= PLAY_CLOCK;
    channel *from = ours ? channel_of(session, peer) : NULL;
    if (!from)
        return;
    if (in->type == PLAY_QUESTION || in->type == PLAY_ANSWER)
        rpc_take(&from->line, peer->conn, in);
    else if (in->type == PLAY_WANT)
        streams_take_want(session->exchange, from, in);
    else if (in->type == PLAY_INPUTS)
        streams_take_inputs(session->exchange, from, in);
    else if (in->type == PLAY_CLOCK)
        tell_time(session->exchange, from, in, answers);
}

static void tend_channels(pt_session *session, bool snapshot_due)
{
    exchange *self = session->exchange;
    for (channel *one = self->channels, *next; one; one = next) {
        bool connected = one->peer && one->peer->conn;
        rpc_update(&one->line, connected, session->now_ms);
        if (snapshot_due && connected)
            streams_send(self, one);
        next = one->next;
        if (!connected && !one->peer) {
            DL_DELETE(self->channels, one);
            free(one);
        }
    }
}

void exchange_update(pt_session *session)
{
    exchange *self = session->exchange;
    if (!self || !self->started)
        return;
    bool held = session_hold(session);
    for (uint64_t due = pacer_due(&self->steps, self->elapsed_ms); due && self->pace.step; due--)
        self->pace.step(self->pace.user, 1.0 / self->steps.hz);
    bool is_new = !self->pace.step || self->steps.steps != self->shown_step;
    bool snapshot_due = is_new && pacer_due(&self->frames, self->elapsed_ms) > 0;
    self->shown_step = snapshot_due ? self->steps.steps : self->shown_step;
    tend_channels(session, snapshot_due);
    session_release(session, held);
}

void exchange_part(member *peer)
{
    if (peer->channel)
        peer->channel->peer = NULL;
    peer->channel = NULL;
}

void exchange_close(pt_session *session)
{
    if (!session->exchange)
        return;
    for (member *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        exchange_part(peer);
    tend_channels(session, false);
    rpc_desk_release(&session->exchange->desk);
    free(session->exchange);
    session->exchange = NULL;
}

void exchange_show(pt_session *session, const member *peer)
{
    const channel *own = peer->channel;
    const rpc_line *line = own ? &own->line : NULL;
    bool asked = line && line->sent + line->received > 0;
    const pt_pair details[] = {{"requests_in", asked ? pt_uint(line->received) : pt_none()},
                               {"requests_out", asked ? pt_uint(line->sent) : pt_none()},
                               {"requests_failed", asked ? pt_uint(line->failed) : pt_none()},
                               {"input_lag_ms", own && own->input_lag_ms >= 0
                                                    ? pt_uint((uint64_t)(own->input_lag_ms + 0.5))
                                                    : pt_none()},
                               {"send_backlog_bytes", pt_uint(link_backlog(peer->conn))}};
    for (size_t i = 0; i < COUNT(details); i++)
        if (details[i].value.kind != PT_NONE)
            pt_agent_set_peer_detail(session->agent, peer->entry.id, details[i].name,
                                     details[i].value);
}
