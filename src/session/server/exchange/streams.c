#include "session/server/exchange/streams.h"

#include "base/util.h"
#include "net/tcp/tcp_conn.h"
#include "session/common/outbox.h"

bool pt_session_add_input_stream(pt_session *session, const pt_input_stream *stream,
                                 pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(stream, error) ||
        !exchange_state_for_setup(session, error))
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
    if (!check_not_null(session, error) || !check_not_null(stream, error) ||
        !exchange_state_for_setup(session, error))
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

void streams_on_want(const server_exchange *self, peer_exchange *from, message *in)
{
    pt_reader *ids = get_key(in, WANT_STREAMS);
    from->wanted = 0;
    for (size_t left = ids ? pt_read_array(ids) : 0; left > 0; left--) {
        uint64_t id = pt_read_uint(ids);
        for (size_t i = 0; i < self->snapshot_count; i++)
            from->wanted |= (unsigned)(self->snapshots[i].id == id) << i;
    }
}

/* A message repeats all that is unacknowledged, so one that is early can wait for the next. */
void streams_on_inputs(server_exchange *self, peer_exchange *from, message *in)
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
        pt_bytes input = poll_arena_copy(&self->registry.arena, data, size);
        if (input.data)
            stream->take(stream->user, from->calls.peer, ++from->last_input[number], input);
    }
}

/* A snapshot shows the world as the last step left it, so it bears that step's time. */
static draft begin_frame(const server_exchange *self, peer_exchange *to, outbox *box)
{
    draft out = outbox_add(box, PLAY_FRAME);
    pt_write_float(put_key(out, FRAME_TIME),
                   self->pace.step ? pacer_time_ms(&self->steps) : (double)self->elapsed_ms);
    pt_write_array(put_key(out, FRAME_ACKS), 2 * self->input_count);
    for (size_t i = 0; i < self->input_count; i++) {
        pt_write_uint(out.writer, self->inputs[i].id);
        pt_write_uint(out.writer, to->last_input[i]);
    }
    to->acks_due = false;
    return out;
}

void streams_send(const server_exchange *self, peer_exchange *to)
{
    _Alignas(max_align_t) uint8_t payload[PT_MAX_SNAPSHOT];
    outbox box;
    outbox_open(&box, to->peer->conn, DELIVER_LATEST);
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
