#include "session/server/exchange.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/util.h"
#include "session/common/pacer.h"
#include "session/common/rpc.h"
#include "session/server/core/server_peer.h"

enum { FROZEN_SNAPSHOT_MS = 250 }; /* for those who lost the last snapshot, or have just joined */

/* One player's state. It outlives the peer until its open requests have completed. */
typedef struct peer_exchange {
    server_peer *peer; /* NULL once the peer has been freed */
    rpc_calls calls;
    unsigned wanted;                     /* a bit for each snapshot stream */
    uint64_t last_input[PT_MAX_STREAMS]; /* the sequence number last applied, per stream */
    bool acks_due;
    double input_lag_ms; /* as the player measures it */
    struct peer_exchange *prev, *next;
} peer_exchange;

typedef struct server_exchange {
    rpc_registry registry;
    pt_input_stream inputs[PT_MAX_STREAMS];
    pt_snapshot_stream snapshots[PT_MAX_STREAMS];
    size_t input_count, snapshot_count;
    pt_pace pace;
    pacer steps, frames;    /* their rates are 0 until the first poll */
    uint64_t snapshot_step; /* the step last sent; it is not sent twice */
    uint64_t origin_ms, elapsed_ms;
    uint64_t repeat_ms; /* when a frozen game's snapshot is next sent again */
    peer_exchange *peers;
} server_exchange;

static server_exchange *exchange_get(pt_session *session)
{
    if (!session->exchange && (session->exchange = calloc(1, sizeof(server_exchange)))) {
        session->exchange->registry.inbound = PT_TO_SESSION;
        pacer_configure(&session->exchange->pace, NULL, NULL);
    }
    return session->exchange;
}

static bool begin_setup(pt_session *session, pt_error *error)
{
    if (!check_not_null(session, error))
        return false;
    if (session->now_ms || session->last_peer || session->stopping)
        return fail(error, RPC_SETUP_TOO_LATE);
    if (!exchange_get(session))
        return fail_memory(error);
    return true;
}

/* NULL if there is no such player, or memory runs out. */
static peer_exchange *peer_exchange_get(pt_session *session, server_peer *peer)
{
    if (peer && !peer->exchange && exchange_get(session) &&
        (peer->exchange = malloc(sizeof(peer_exchange)))) {
        *peer->exchange = (peer_exchange){.peer = peer,
                                          .calls = {.registry = &session->exchange->registry,
                                                    .peer = peer->entry.id,
                                                    .counter = &peer->counter},
                                          .input_lag_ms = PT_UNKNOWN};
        DL_APPEND(session->exchange->peers, peer->exchange);
    }
    return peer ? peer->exchange : NULL;
}

bool pt_session_add_method(pt_session *session, const pt_method *method, pt_error *error)
{
    if (!check_not_null(method, error) || !begin_setup(session, error))
        return false;
    return rpc_add_method(&session->exchange->registry, method, error);
}

bool pt_session_set_pace(pt_session *session, const pt_pace *pace, pt_error *error)
{
    if (!check_not_null(pace, error) || !begin_setup(session, error))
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

/* It stands still during a freeze. */
static uint64_t game_ms(const pt_session *session)
{
    return session->now_ms - session->freeze.stopped_ms;
}

uint64_t exchange_next_step_ms(const pt_session *session)
{
    const server_exchange *self = session->exchange;
    if (!self || !self->steps.hz)
        return 0;
    uint64_t due_ms = ((self->steps.steps + 1) * 1000 + self->steps.hz - 1) / self->steps.hz;
    return due_ms - MIN(self->elapsed_ms, due_ms);
}

void exchange_begin_poll(pt_session *session)
{
    server_exchange *self = session->exchange;
    if (!self)
        return;
    rpc_free_payloads(&self->registry);
    if (!self->steps.hz) {
        self->origin_ms = game_ms(session);
        self->steps.hz = self->pace.simulation_hz;
        self->frames.hz = self->pace.snapshot_hz;
    }
    self->elapsed_ms = game_ms(session) - self->origin_ms;
}

bool pt_session_add_input_stream(pt_session *session, const pt_input_stream *stream,
                                 pt_error *error)
{
    if (!check_not_null(stream, error) || !begin_setup(session, error))
        return false;
    server_exchange *self = session->exchange;
    for (size_t i = 0; i < self->input_count; i++)
        if (self->inputs[i].id == stream->id)
            return fail(error, "input stream %u is already registered", stream->id);
    if (!stream->take || self->input_count == PT_MAX_STREAMS)
        return fail(error, "there are at most %d input streams, each with `take`", PT_MAX_STREAMS);
    self->inputs[self->input_count++] = *stream;
    return true;
}

bool pt_session_add_snapshot_stream(pt_session *session, const pt_snapshot_stream *stream,
                                    pt_error *error)
{
    if (!check_not_null(stream, error) || !begin_setup(session, error))
        return false;
    server_exchange *self = session->exchange;
    for (size_t i = 0; i < self->snapshot_count; i++)
        if (self->snapshots[i].id == stream->id)
            return fail(error, "snapshot stream %u is already registered", stream->id);
    if (!stream->write || self->snapshot_count == PT_MAX_STREAMS)
        return fail(error, "there are at most %d snapshot streams, each with `write`",
                    PT_MAX_STREAMS);
    self->snapshots[self->snapshot_count++] = *stream;
    return true;
}

static void on_want(const server_exchange *self, peer_exchange *from, message *in)
{
    pt_reader *ids = get_key(in, WANT_STREAMS);
    from->wanted = 0;
    for (size_t left = ids ? pt_read_array(ids) : 0; left > 0; left--) {
        uint64_t id = pt_read_uint(ids);
        for (size_t i = 0; i < self->snapshot_count; i++)
            from->wanted |= (unsigned)(self->snapshots[i].id == id) << i;
    }
}

/* Each message repeats all unacknowledged inputs, so one that arrives early can be ignored. */
static void on_inputs(server_exchange *self, peer_exchange *from, message *in)
{
    size_t number = 0;
    while (number < self->input_count && self->inputs[number].id != get_uint(in, INPUTS_STREAM))
        number++;
    pt_reader *items = get_key(in, INPUTS_ITEMS);
    uint64_t sequence = get_uint(in, INPUTS_FIRST);
    if (number == self->input_count || !items)
        return;
    const pt_input_stream *stream = &self->inputs[number];
    from->acks_due = true;
    for (size_t left = pt_read_array(items); left > 0 && from->peer->conn; left--, sequence++) {
        size_t size;
        const uint8_t *data = pt_read_bytes(items, &size);
        in->failed |= size > PT_MAX_INPUT;
        if (items->failed || in->failed || sequence != from->last_input[number] + 1)
            continue;
        pt_bytes input = rpc_copy_payload(&self->registry, data, size);
        if (input.data)
            stream->take(stream->user, from->calls.peer, ++from->last_input[number], input);
    }
}

/* A snapshot shows the world after the last step, so it carries that step's time. */
static draft begin_frame(const server_exchange *self, peer_exchange *to, outbox *box)
{
    draft out = outbox_add(box, PLAY_FRAME);
    double step_ms = (double)self->steps.steps * 1000 / self->steps.hz;
    pt_write_float(put_key(out, FRAME_TIME), self->pace.step ? step_ms : (double)self->elapsed_ms);
    pt_write_array(put_key(out, FRAME_ACKS), 2 * self->input_count);
    for (size_t i = 0; i < self->input_count; i++) {
        pt_write_uint(out.writer, self->inputs[i].id);
        pt_write_uint(out.writer, to->last_input[i]);
    }
    to->acks_due = false;
    return out;
}

static void send_snapshots(const server_exchange *self, peer_exchange *to)
{
    _Alignas(max_align_t) uint8_t payload[PT_MAX_SNAPSHOT];
    outbox box;
    server_peer_open(to->peer, &box, DELIVER_LATEST);
    for (size_t i = 0; i < self->snapshot_count && to->peer->conn; i++) {
        const pt_snapshot_stream *stream = &self->snapshots[i];
        size_t size =
            to->wanted >> i & 1 ? stream->write(stream->user, to->calls.peer, payload) : 0;
        if (size == 0 || size > sizeof payload || !to->peer->conn)
            continue;
        draft out = begin_frame(self, to, &box);
        put_uint(out, FRAME_STREAM, stream->id);
        put_bytes(out, FRAME_PAYLOAD, payload, size);
    }
    if (!to->peer->conn)
        return;
    if (to->acks_due)
        begin_frame(self, to, &box);
    outbox_send(&box);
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
    if (in->type < PLAY_QUESTION || in->type > PLAY_CLOCK)
        return;
    peer_exchange *from = peer_exchange_get(session, peer);
    if (!from)
        server_peer_drop(peer, PT_REASON_TRANSPORT_ERROR, "the session is out of memory");
    else if (in->type == PLAY_QUESTION)
        rpc_on_question(&from->calls, peer->conn, in);
    else if (in->type == PLAY_ANSWER)
        rpc_on_answer(&from->calls, in);
    else if (in->type == PLAY_WANT)
        on_want(session->exchange, from, in);
    else if (in->type == PLAY_INPUTS)
        on_inputs(session->exchange, from, in);
    else if (in->type == PLAY_CLOCK)
        on_clock(session->exchange, from, in, answers);
}

static void update_peers(pt_session *session, bool snapshot_due)
{
    server_exchange *self = session->exchange;
    for (peer_exchange *one = self->peers, *next; one; one = next) {
        bool connected = one->peer && one->peer->conn;
        rpc_update(&one->calls, connected, game_ms(session));
        if (snapshot_due && connected)
            send_snapshots(self, one);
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
    if (!self || !self->steps.hz)
        return;
    for (uint64_t due = pacer_due(&self->steps, self->elapsed_ms); due && self->pace.step; due--)
        self->pace.step(self->pace.user, 1.0 / self->steps.hz);
    bool is_new = !self->pace.step || self->steps.steps != self->snapshot_step;
    bool snapshot_due = is_new && pacer_due(&self->frames, self->elapsed_ms) > 0;
    if (session->freeze.active && session->now_ms >= self->repeat_ms) {
        self->repeat_ms = session->now_ms + FROZEN_SNAPSHOT_MS;
        snapshot_due = true;
    }
    self->snapshot_step = snapshot_due ? self->steps.steps : self->snapshot_step;
    update_peers(session, snapshot_due);
}

void exchange_detach_peer(server_peer *peer)
{
    if (peer->exchange) {
        peer->exchange->peer = NULL;
        peer->exchange->calls.counter = NULL;
    }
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
