#include "session/player/streams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "session/player/state.h"

enum { REPEAT_MS = 50, MESSAGE_BYTES = LINK_MAX_LATEST - 64, LAG_SMOOTHING = 8 };

typedef struct input_queue {
    uint32_t id;
    uint64_t last, sent, acknowledged;
    uint64_t repeat_ms;
    struct queued_input {
        uint64_t sent_ms;
        uint8_t size;
        uint8_t data[PT_MAX_INPUT];
    } items[PT_MAX_OPEN_INPUTS];
} input_queue;

static input_queue *find_queue(const player_exchange *self, uint64_t id)
{
    for (size_t i = 0; self && i < self->input_count; i++)
        if (self->inputs[i]->id == id)
            return self->inputs[i];
    return NULL;
}

static struct queued_input *item(input_queue *queue, uint64_t sequence)
{
    return &queue->items[sequence % PT_MAX_OPEN_INPUTS];
}

bool pt_player_add_input_stream(pt_player *player, uint32_t id, pt_error *error)
{
    if (!player_exchange_begin_setup(player, error))
        return false;
    player_exchange *self = player->exchange;
    if (find_queue(self, id))
        return fail(error, "input stream %u is already registered", id);
    if (self->input_count == PT_MAX_STREAMS)
        return fail(error, "there are at most %d input streams", PT_MAX_STREAMS);
    input_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_memory(error);
    queue->id = id;
    self->inputs[self->input_count++] = queue;
    return true;
}

uint64_t pt_player_send_input(pt_player *player, uint32_t stream, pt_bytes input)
{
    if (!player || (input.size && !input.data))
        return 0;
    input_queue *queue = find_queue(player->exchange, stream);
    if (!queue || pt_player_state(player) != PT_PLAYER_CONNECTED || input.size > PT_MAX_INPUT ||
        queue->last - queue->acknowledged == PT_MAX_OPEN_INPUTS)
        return 0;
    struct queued_input *added = item(queue, ++queue->last);
    added->size = (uint8_t)input.size;
    if (input.size)
        memcpy(added->data, input.data, input.size);
    return queue->last;
}

/* Writes as many inputs as fit in one packet, and returns the sequence number of the next. */
static uint64_t write_inputs(input_queue *queue, uint64_t first, outbox *box)
{
    uint64_t end = first;
    for (size_t bytes = 0;
         end <= queue->last && (bytes += item(queue, end)->size + 2U) <= MESSAGE_BYTES;)
        end++;
    draft out = outbox_add(box, PLAY_INPUTS);
    put_uint(out, INPUTS_STREAM, queue->id);
    put_uint(out, INPUTS_FIRST, first);
    pt_write_array(put_key(out, INPUTS_ITEMS), (size_t)(end - first));
    for (; first < end; first++)
        pt_write_bytes(out.writer, item(queue, first)->data, item(queue, first)->size);
    return end;
}

void streams_send_inputs(player_exchange *self, outbox *box, uint64_t now_ms)
{
    for (size_t i = 0; i < self->input_count; i++) {
        input_queue *queue = self->inputs[i];
        if (queue->sent == queue->last && now_ms < queue->repeat_ms)
            continue;
        while (queue->sent < queue->last)
            item(queue, ++queue->sent)->sent_ms = now_ms;
        for (uint64_t next = queue->acknowledged + 1; next <= queue->last;)
            next = write_inputs(queue, next, box);
        queue->repeat_ms = now_ms + REPEAT_MS;
    }
}

static void read_input_acks(player_exchange *self, message *frame, uint64_t now_ms)
{
    pt_reader *acks = get_key(frame, FRAME_ACKS);
    for (size_t left = acks ? pt_read_array(acks) / 2 : 0; left > 0; left--) {
        input_queue *queue = find_queue(self, pt_read_uint(acks));
        uint64_t sequence = pt_read_uint(acks);
        while (queue && queue->acknowledged < MIN(sequence, queue->sent)) {
            double lag_ms = (double)(now_ms - item(queue, ++queue->acknowledged)->sent_ms);
            self->input_lag_ms +=
                (lag_ms - self->input_lag_ms) / (self->input_lag_ms < 0 ? 1 : LAG_SMOOTHING);
        }
    }
}

enum { SNAPSHOTS_KEPT = 32 };

typedef struct snapshot {
    double time_ms;
    void *data;
    size_t size;
} snapshot;

typedef struct snapshot_ring {
    uint32_t id, extrapolate_ms;
    size_t count;
    uint64_t acks[2 * PT_MAX_STREAMS];  /* the newest snapshot's [input stream, sequence...] */
    snapshot items[SNAPSHOTS_KEPT + 1]; /* oldest first */
} snapshot_ring;

static snapshot_ring *find_ring(const player_exchange *self, uint64_t id)
{
    for (size_t i = 0; self && i < self->snapshot_count; i++)
        if (self->snapshots[i]->id == id)
            return self->snapshots[i];
    return NULL;
}

bool pt_player_add_snapshot_stream(pt_player *player, uint32_t id, uint32_t extrapolate_ms,
                                   pt_error *error)
{
    if (!player_exchange_begin_setup(player, error))
        return false;
    player_exchange *self = player->exchange;
    if (find_ring(self, id))
        return fail(error, "snapshot stream %u is already registered", id);
    if (self->snapshot_count == PT_MAX_STREAMS)
        return fail(error, "there are at most %d snapshot streams", PT_MAX_STREAMS);
    snapshot_ring *ring = malloc(sizeof *ring);
    if (!ring)
        return fail_memory(error);
    *ring = (snapshot_ring){.id = id, .extrapolate_ms = extrapolate_ms};
    self->snapshots[self->snapshot_count++] = ring;
    return true;
}

void streams_write_want(const player_exchange *self, outbox *box)
{
    if (self->snapshot_count == 0)
        return;
    pt_writer *ids = put_key(outbox_add(box, PLAY_WANT), WANT_STREAMS);
    pt_write_array(ids, self->snapshot_count);
    for (size_t i = 0; i < self->snapshot_count; i++)
        pt_write_uint(ids, self->snapshots[i]->id);
}

/* Counts the snapshots at or before this time. */
static size_t count_until(const snapshot_ring *ring, double time_ms)
{
    size_t count = ring->count;
    while (count > 0 && ring->items[count - 1].time_ms > time_ms)
        count--;
    return count;
}

static void store_acks(snapshot_ring *ring, const message *frame)
{
    pt_reader acks = message_has(frame, FRAME_ACKS) ? frame->values[FRAME_ACKS] : (pt_reader){0};
    size_t count = pt_read_array(&acks);
    for (size_t i = 0; i < COUNT(ring->acks); i++)
        ring->acks[i] = i < count ? pt_read_uint(&acks) : 0;
}

uint64_t pt_player_acknowledged(const pt_player *player, uint32_t inputs, uint32_t snapshots)
{
    const snapshot_ring *ring = player ? find_ring(player->exchange, snapshots) : NULL;
    for (size_t i = 0; ring && i < COUNT(ring->acks); i += 2)
        if (ring->acks[i] == inputs)
            return ring->acks[i + 1];
    return 0;
}

static void store_snapshot(player_exchange *self, message *frame)
{
    snapshot_ring *ring = find_ring(self, get_uint(frame, FRAME_STREAM));
    pt_reader *payload = get_key(frame, FRAME_PAYLOAD);
    snapshot added = {.time_ms = get_figure(frame, FRAME_TIME)};
    const uint8_t *data = payload ? pt_read_bytes(payload, &added.size) : NULL;
    if (!ring || added.size == 0 || added.size > PT_MAX_SNAPSHOT || added.time_ms < 0)
        return;
    size_t at = count_until(ring, added.time_ms);
    if ((at > 0 && ring->items[at - 1].time_ms == added.time_ms) ||
        !(added.data = malloc(added.size)))
        return;
    memcpy(added.data, data, added.size);
    memmove(ring->items + at + 1, ring->items + at, (ring->count++ - at) * sizeof added);
    ring->items[at] = added;
    if (at + 1 == ring->count)
        store_acks(ring, frame);
    if (ring->count > SNAPSHOTS_KEPT) {
        free(ring->items[0].data);
        memmove(ring->items, ring->items + 1, --ring->count * sizeof added);
    }
}

void streams_on_frame(player_exchange *self, message *frame, uint64_t now_ms)
{
    store_snapshot(self, frame);
    read_input_acks(self, frame, now_ms);
}

static pt_sample between(pt_sampling how, const snapshot *from, const snapshot *to, double time_ms)
{
    double fraction = from == to ? 0 : (time_ms - from->time_ms) / (to->time_ms - from->time_ms);
    return (pt_sample){.how = how,
                       .from = {.data = from->data, .size = from->size},
                       .to = {.data = to->data, .size = to->size},
                       .fraction = fraction};
}

pt_sample pt_player_sample(const pt_player *player, uint32_t stream, double time_ms)
{
    const snapshot_ring *ring = player ? find_ring(player->exchange, stream) : NULL;
    if (!ring || ring->count == 0 || isnan(time_ms))
        return (pt_sample){.how = PT_SAMPLE_NONE};
    size_t count = count_until(ring, time_ms);
    const snapshot *before = &ring->items[count ? count - 1 : 0];
    double beyond_ms = time_ms - before->time_ms;
    if (count > 0 && count < ring->count)
        return between(PT_SAMPLE_INTERPOLATED, before, before + 1, time_ms);
    if (count > 1 && beyond_ms > 0 && beyond_ms <= ring->extrapolate_ms)
        return between(PT_SAMPLE_EXTRAPOLATED, before - 1, before, time_ms);
    return between(PT_SAMPLE_HELD, before, before, time_ms);
}

void streams_release(player_exchange *self)
{
    for (size_t i = 0; i < self->input_count; i++)
        free(self->inputs[i]);
    for (size_t i = 0; i < self->snapshot_count; i++) {
        for (size_t j = 0; j < self->snapshots[i]->count; j++)
            free(self->snapshots[i]->items[j].data);
        free(self->snapshots[i]);
    }
}
