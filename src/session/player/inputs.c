#include "session/player/inputs.h"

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

void inputs_send(player_exchange *self, outbox *box, uint64_t now_ms)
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

void inputs_on_frame(player_exchange *self, message *frame, uint64_t now_ms)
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
