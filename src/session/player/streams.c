#include "session/player/streams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

enum { REPEAT_MS = 50, MESSAGE_BYTES = LINK_MAX_LATEST - 64, LAG_SMOOTHING = 8 };

typedef struct input_queue {
    uint64_t last, sent, acknowledged;
    uint64_t repeat_ms;
    struct queued_input {
        uint64_t sent_ms;
        uint8_t size;
        uint8_t data[PT_MAX_INPUT];
    } items[PT_MAX_OPEN_INPUTS];
} input_queue;

static void *find_stream(const stream_set *set, uint64_t id)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->ids[i] == id)
            return set->items[i];
    return NULL;
}

static bool add_stream(stream_set *set, const char *kind, uint32_t id, size_t size, pt_error *error)
{
    if (find_stream(set, id))
        return fail(error, "%s stream %u is already registered", kind, id);
    if (set->count == PT_MAX_STREAMS)
        return fail(error, "there are at most %d %s streams", PT_MAX_STREAMS, kind);
    set->items[set->count] = calloc(1, size);
    if (!set->items[set->count])
        return fail_memory(error);
    set->ids[set->count++] = id;
    return true;
}

bool streams_check_setup(const pt_player *player, pt_error *error)
{
    if (player && player->started)
        return fail(error, RPC_SETUP_TOO_LATE);
    return check_not_null(player, error);
}

static struct queued_input *item(input_queue *queue, uint64_t sequence)
{
    return &queue->items[sequence % PT_MAX_OPEN_INPUTS];
}

bool pt_player_add_input_stream(pt_player *player, uint32_t id, pt_error *error)
{
    if (!streams_check_setup(player, error))
        return false;
    return add_stream(&player->inputs, "input", id, sizeof(input_queue), error);
}

uint64_t pt_player_send_input(pt_player *player, uint32_t stream, pt_bytes input)
{
    if (!player || (input.size && !input.data))
        return 0;
    input_queue *queue = find_stream(&player->inputs, stream);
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
static uint64_t write_inputs(uint32_t id, input_queue *queue, uint64_t first, outbox *box)
{
    uint64_t end = first;
    for (size_t bytes = 0;
         end <= queue->last && (bytes += item(queue, end)->size + 2U) <= MESSAGE_BYTES;)
        end++;
    draft out = outbox_add(box, PLAY_INPUTS);
    put_uint(out, INPUTS_STREAM, id);
    put_uint(out, INPUTS_FIRST, first);
    pt_write_array(put_key(out, INPUTS_ITEMS), (size_t)(end - first));
    for (; first < end; first++)
        pt_write_bytes(out.writer, item(queue, first)->data, item(queue, first)->size);
    return end;
}

void streams_send_inputs(pt_player *player, outbox *box)
{
    for (size_t i = 0; i < player->inputs.count; i++) {
        input_queue *queue = player->inputs.items[i];
        if (queue->sent == queue->last && player->game_ms < queue->repeat_ms)
            continue;
        while (queue->sent < queue->last)
            item(queue, ++queue->sent)->sent_ms = player->game_ms;
        for (uint64_t next = queue->acknowledged + 1; next <= queue->last;)
            next = write_inputs(player->inputs.ids[i], queue, next, box);
        queue->repeat_ms = player->game_ms + REPEAT_MS;
    }
}

void streams_read_input_acks(pt_player *player, message *frame)
{
    pt_reader *acks = get_key(frame, FRAME_ACKS);
    for (size_t left = acks ? pt_read_array(acks) / 2 : 0; left > 0; left--) {
        input_queue *queue = find_stream(&player->inputs, pt_read_uint(acks));
        uint64_t sequence = pt_read_uint(acks);
        while (queue && queue->acknowledged < MIN(sequence, queue->sent)) {
            double lag_ms = (double)(player->game_ms - item(queue, ++queue->acknowledged)->sent_ms);
            player->input_lag_ms +=
                (lag_ms - player->input_lag_ms) / (player->input_lag_ms < 0 ? 1 : LAG_SMOOTHING);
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
    uint32_t extrapolate_ms;
    size_t count;
    uint64_t acks[2 * PT_MAX_STREAMS];  /* the newest snapshot's [input stream, sequence...] */
    snapshot items[SNAPSHOTS_KEPT + 1]; /* oldest first */
} snapshot_ring;

bool pt_player_add_snapshot_stream(pt_player *player, uint32_t id, uint32_t extrapolate_ms,
                                   pt_error *error)
{
    if (!streams_check_setup(player, error) ||
        !add_stream(&player->snapshots, "snapshot", id, sizeof(snapshot_ring), error))
        return false;
    snapshot_ring *ring = find_stream(&player->snapshots, id);
    ring->extrapolate_ms = extrapolate_ms;
    return true;
}

void streams_write_want(const pt_player *player, outbox *box)
{
    if (player->snapshots.count == 0)
        return;
    pt_writer *ids = put_key(outbox_add(box, PLAY_WANT), WANT_STREAMS);
    pt_write_array(ids, player->snapshots.count);
    for (size_t i = 0; i < player->snapshots.count; i++)
        pt_write_uint(ids, player->snapshots.ids[i]);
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
    const snapshot_ring *ring = player ? find_stream(&player->snapshots, snapshots) : NULL;
    for (size_t i = 0; ring && i < COUNT(ring->acks); i += 2)
        if (ring->acks[i] == inputs)
            return ring->acks[i + 1];
    return 0;
}

void streams_store_snapshot(pt_player *player, message *frame)
{
    snapshot_ring *ring = find_stream(&player->snapshots, get_uint(frame, FRAME_STREAM));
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
    const snapshot_ring *ring = player ? find_stream(&player->snapshots, stream) : NULL;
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

void streams_release(pt_player *player)
{
    for (size_t i = 0; i < player->inputs.count; i++)
        free(player->inputs.items[i]);
    for (size_t i = 0; i < player->snapshots.count; i++) {
        snapshot_ring *ring = player->snapshots.items[i];
        for (size_t j = 0; j < ring->count; j++)
            free(ring->items[j].data);
        free(ring);
    }
}
