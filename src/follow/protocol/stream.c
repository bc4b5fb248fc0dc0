#include "follow/protocol/stream.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "app/xalloc.h"

enum {
    WINDOW = ENET_PEER_RELIABLE_WINDOW_SIZE,
    WINDOWS_AHEAD = ENET_PEER_FREE_RELIABLE_WINDOWS - 1,
    MAX_HELD = 8192,
    MAX_HELD_BYTES = ENET_HOST_DEFAULT_MAXIMUM_PACKET_SIZE + (8 << 20),
    MAX_HELD_BY_ALL = 256 << 20,
    ALWAYS_HELD_BYTES = 256 << 10, /* for each stream, so that a few cannot starve the others */
    RECENT_COMMANDS = 256,         /* after a restart, one this far behind is taken for a resend */
    JOIN_DOUBT_MS = 10000,
    HOLE_WAIT_MS = 2000
};

/* A packet that waits for an earlier one, or for the rest of its fragments. */
typedef struct held {
    struct held *prev, *next;
    uint16_t reliable, unreliable; /* its sequence numbers */
    uint32_t fragments, remaining; /* both 0 if it came whole */
    bool missed;                   /* some or all of it was never seen */
    size_t size;
    uint8_t data[]; /* then one bit for each fragment that has come */
} held;

typedef struct stream_channel {
    uint16_t reliable, unreliable; /* the sequence numbers last delivered */
    bool has_position, lost_position;
    held *reliables, *unreliables; /* in order */
    uint64_t joined_ms;            /* when the position was guessed; 0 if it is certain */
    uint64_t progress_ms;
} stream_channel;

/* One call's arguments. */
typedef struct reading {
    packet_stream *stream;
    const stream_context *context;
    stream_channel *channel;
    uint8_t number;
} reading;

static size_t cost_of(size_t size, uint32_t fragments)
{
    return sizeof(held) + size + (fragments + 7) / 8;
}

static void drop(packet_stream *self, held **list, held *packet, size_t *held_by_all)
{
    size_t cost = cost_of(packet->size, packet->fragments);
    DL_DELETE(*list, packet);
    self->held_count--;
    self->held_bytes -= cost;
    *held_by_all -= cost;
    free(packet);
}

static uint16_t distance(const stream_channel *channel, uint16_t sequence)
{
    return (uint16_t)(sequence - channel->reliable);
}

static bool is_in_window(const stream_channel *channel, uint16_t sequence)
{
    return distance(channel, sequence) + channel->reliable % WINDOW < WINDOWS_AHEAD * WINDOW;
}

static void deliver(const reading *in, stream_delivery delivery, const uint8_t *data, size_t size)
{
    stream_packet packet = {.channel = in->number,
                            .delivery = delivery,
                            .sequence = in->channel->reliable,
                            .data = data,
                            .size = size};
    in->context->deliver(in->context->user, &packet);
}

/* An unreliable packet is delivered only while the reliable one that it follows is the latest. So
 * if a resend releases several reliable packets at once, the unreliable ones between them are lost.
 * Of the incomplete ones, ENet keeps the last two, until a later one is complete. */
static void deliver_unreliables(const reading *in)
{
    stream_channel *channel = in->channel;
    size_t incomplete = 0;
    for (held *packet = channel->unreliables, *next; packet; packet = next) {
        next = packet->next;
        bool current = packet->reliable == channel->reliable;
        if (!current && is_in_window(channel, packet->reliable))
            return;
        if (current && packet->remaining) {
            if (++incomplete > 2)
                drop(in->stream, &channel->unreliables, channel->unreliables,
                     in->context->held_by_all);
            continue;
        }
        if (current) {
            channel->unreliable = packet->unreliable;
            deliver(in, STREAM_UNRELIABLE, packet->data, packet->size);
        }
        for (incomplete = 0; channel->unreliables != next;)
            drop(in->stream, &channel->unreliables, channel->unreliables, in->context->held_by_all);
    }
}

static void deliver_reliables(const reading *in)
{
    stream_channel *channel = in->channel;
    bool advanced = false;
    held *packet;
    while ((packet = channel->reliables) && !packet->remaining &&
           distance(channel, packet->reliable) == 1) {
        channel->reliable = (uint16_t)(channel->reliable + MAX(packet->fragments, 1));
        deliver(in, STREAM_RELIABLE, packet->missed ? NULL : packet->data, packet->size);
        drop(in->stream, &channel->reliables, packet, in->context->held_by_all);
        advanced = true;
    }
    if (!advanced)
        return;
    channel->unreliable = 0;
    deliver_unreliables(in);
}

/* The last packet of the list that does not come after this position, or NULL. */
static held *find_at_or_before(const stream_channel *channel, held *list, uint16_t reliable,
                               uint16_t unreliable)
{
    uint32_t wanted = (uint32_t)distance(channel, reliable) << 16 | unreliable;
    for (held *packet = list ? list->prev : NULL; packet;
         packet = packet == list ? NULL : packet->prev)
        if (((uint32_t)distance(channel, packet->reliable) << 16 | packet->unreliable) <= wanted)
            return packet;
    return NULL;
}

static bool has_room(const reading *in, size_t cost)
{
    size_t bytes = in->stream->held_bytes + cost;
    if (in->stream->held_count >= MAX_HELD || bytes > MAX_HELD_BYTES)
        return false;
    return bytes <= ALWAYS_HELD_BYTES || *in->context->held_by_all + cost <= MAX_HELD_BY_ALL;
}

/* Returns the held packet at the position of `like`, first adding it if there is none. NULL if the
 * one there is different, or there is no room. */
static held *hold(const reading *in, held **list, const held *like, bool *is_new)
{
    held *before = find_at_or_before(in->channel, *list, like->reliable, like->unreliable);
    *is_new =
        !before || before->reliable != like->reliable || before->unreliable != like->unreliable;
    if (!*is_new)
        return before->fragments == like->fragments && before->size == like->size ? before : NULL;
    size_t cost = cost_of(like->size, like->fragments);
    if (!has_room(in, cost)) {
        stream_restart(in->stream, in->context->held_by_all);
        deliver(in, STREAM_RELIABLE, NULL, 0);
        return NULL;
    }
    held *added = xcalloc(1, cost);
    *added = *like;
    added->remaining = like->fragments;
    DL_APPEND_ELEM(*list, before, added);
    in->stream->held_count++;
    in->stream->held_bytes += cost;
    *in->context->held_by_all += cost;
    return added;
}

/* False if it had come already. */
static bool mark_fragment(held *packet, uint32_t index)
{
    uint8_t *bits = &packet->data[packet->size + index / 8];
    if (*bits >> index % 8 & 1)
        return false;
    *bits |= (uint8_t)(1 << index % 8);
    packet->remaining--;
    return true;
}

/* Holds a whole packet or a fragment. `like` has its position. */
static void hold_command(const reading *in, held **list, held *like,
                         const datagram_command *command, bool is_fragment)
{
    uint32_t index = 0;
    uint32_t offset = 0;
    like->size = command->size;
    if (is_fragment) {
        index = datagram_u32(DATAGRAM_FIELD(command, sendFragment.fragmentNumber));
        offset = datagram_u32(DATAGRAM_FIELD(command, sendFragment.fragmentOffset));
        like->fragments = datagram_u32(DATAGRAM_FIELD(command, sendFragment.fragmentCount));
        like->size = datagram_u32(DATAGRAM_FIELD(command, sendFragment.totalLength));
        if (like->fragments > ENET_PROTOCOL_MAXIMUM_FRAGMENT_COUNT || index >= like->fragments ||
            like->size > ENET_HOST_DEFAULT_MAXIMUM_PACKET_SIZE || offset >= like->size ||
            command->size > like->size - offset)
            return;
    }
    bool is_new;
    held *packet = hold(in, list, like, &is_new);
    if (packet && (is_fragment ? mark_fragment(packet, index) : is_new))
        memcpy(packet->data + offset, command->data, command->size);
}

/* Takes `latest` as the channel's position if that is unknown. False for a recent resend. */
static bool find_position(const reading *in, uint16_t latest)
{
    stream_channel *channel = in->channel;
    if (channel->has_position && !channel->lost_position)
        return true;
    uint16_t behind = (uint16_t)(channel->reliable - latest);
    if (channel->has_position && behind > 0 && behind <= RECENT_COMMANDS)
        return false;
    channel->unreliable = channel->has_position && behind == 0 ? channel->unreliable : 0;
    channel->reliable = latest;
    channel->has_position = true;
    channel->lost_position = false;
    channel->joined_ms = channel->progress_ms = MAX(in->context->now_ms, 1);
    return true;
}

static void read_reliable(const reading *in, const datagram_command *command, bool is_fragment)
{
    stream_channel *channel = in->channel;
    uint16_t sequence =
        is_fragment ? datagram_u16(DATAGRAM_FIELD(command, sendFragment.startSequenceNumber))
                    : command->sequence;
    if (!find_position(in, (uint16_t)(sequence - 1)) || sequence == channel->reliable ||
        !is_in_window(channel, sequence))
        return;
    bool is_next = distance(channel, sequence) == 1;
    if (is_next || (!channel->reliables && !channel->unreliables))
        channel->progress_ms = in->context->now_ms;
    if (is_next && !is_fragment && !channel->reliables && !channel->unreliables) {
        channel->reliable = sequence;
        channel->unreliable = 0;
        deliver(in, STREAM_RELIABLE, command->data, command->size);
        return;
    }
    hold_command(in, &channel->reliables, &(held){.reliable = sequence}, command, is_fragment);
    deliver_reliables(in);
}

static void read_unreliable(const reading *in, const datagram_command *command, bool is_fragment)
{
    stream_channel *channel = in->channel;
    /* A fragment's start sequence number is at the same offset. */
    uint16_t counter =
        datagram_u16(DATAGRAM_FIELD(command, sendUnreliable.unreliableSequenceNumber));
    if (!find_position(in, command->sequence) || !is_in_window(channel, command->sequence))
        return;
    bool current = command->sequence == channel->reliable;
    if (current && counter <= channel->unreliable)
        return;
    if (current && !is_fragment && !channel->unreliables) {
        channel->unreliable = counter;
        deliver(in, STREAM_UNRELIABLE, command->data, command->size);
        return;
    }
    if (!channel->reliables && !channel->unreliables)
        channel->progress_ms = in->context->now_ms;
    hold_command(in, &channel->unreliables,
                 &(held){.reliable = command->sequence, .unreliable = counter}, command,
                 is_fragment);
    deliver_unreliables(in);
}

/* ENet remembers one block of 1,024 counters, and drops a packet from an earlier block. */
static void read_unsequenced(const reading *in, const datagram_command *command)
{
    packet_stream *self = in->stream;
    uint16_t counter = datagram_u16(DATAGRAM_FIELD(command, sendUnsequenced.unsequencedGroup));
    unsigned index = counter % ENET_PEER_UNSEQUENCED_WINDOW_SIZE;
    bool knows_base = self->knows_unsequenced || !self->joined_late;
    if (knows_base && (uint16_t)(counter - self->unsequenced_base) >=
                          ENET_PEER_FREE_UNSEQUENCED_WINDOWS * ENET_PEER_UNSEQUENCED_WINDOW_SIZE)
        return;
    self->knows_unsequenced = true;
    if (counter - index != self->unsequenced_base) {
        self->unsequenced_base = (uint16_t)(counter - index);
        memset(self->unsequenced_seen, 0, sizeof self->unsequenced_seen);
    }
    if (self->unsequenced_seen[index / 8] >> index % 8 & 1)
        return;
    self->unsequenced_seen[index / 8] |= (uint8_t)(1 << index % 8);
    deliver(in, STREAM_UNSEQUENCED, command->data, command->size);
}

static reading begin(packet_stream *self, uint8_t number, const stream_context *context)
{
    while (self->channel_count <= number)
        PUSH(self->channels, self->channel_count)->has_position = !self->joined_late;
    return (reading){
        .stream = self, .context = context, .channel = &self->channels[number], .number = number};
}

void stream_read(packet_stream *self, const datagram_command *command,
                 const stream_context *context)
{
    if (command->channel == DATAGRAM_CONTROL_CHANNEL ||
        command->kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE)
        return;
    const reading in = begin(self, command->channel, context);
    ENetProtocolCommand kind = command->kind;
    if (kind == ENET_PROTOCOL_COMMAND_SEND_RELIABLE || kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT)
        read_reliable(&in, command, kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT);
    else if (kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE ||
             kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT)
        read_unreliable(&in, command, kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT);
    else if (kind == ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED)
        read_unsequenced(&in, command);
}

void stream_acknowledged(packet_stream *self, uint8_t number, uint16_t sequence,
                         const stream_context *context)
{
    if (number == DATAGRAM_CONTROL_CHANNEL)
        return;
    const reading in = begin(self, number, context);
    stream_channel *channel = in.channel;
    if (!channel->has_position || channel->lost_position || sequence == channel->reliable ||
        !is_in_window(channel, sequence))
        return;
    held *packet = find_at_or_before(channel, channel->reliables, sequence, 0);
    uint16_t index = packet ? (uint16_t)(sequence - packet->reliable) : 0;
    bool is_new;
    if (!packet || index >= MAX(packet->fragments, 1))
        hold(&in, &channel->reliables, &(held){.reliable = sequence, .missed = true}, &is_new);
    else if (packet->fragments && mark_fragment(packet, index))
        packet->missed = true;
    deliver_reliables(&in);
}

/* Gives up on what the channel's first held packet waits for. */
static void skip_hole(const reading *in)
{
    stream_channel *channel = in->channel;
    held *first = channel->reliables;
    if (first && distance(channel, first->reliable) == 1) {
        first->missed = true;
        first->remaining = 0;
    } else {
        channel->reliable =
            first ? (uint16_t)(first->reliable - 1) : channel->unreliables->prev->reliable;
        channel->unreliable = 0;
        deliver(in, STREAM_RELIABLE, NULL, 0);
    }
    deliver_reliables(in);
    deliver_unreliables(in);
}

void stream_expire(packet_stream *self, const stream_context *context)
{
    for (size_t i = 0; self->held_count && i < self->channel_count; i++) {
        const reading in = begin(self, (uint8_t)i, context);
        stream_channel *channel = in.channel;
        bool waits =
            channel->reliables ||
            (channel->unreliables && channel->unreliables->prev->reliable != channel->reliable);
        bool in_doubt =
            channel->joined_ms && channel->progress_ms < channel->joined_ms + JOIN_DOUBT_MS;
        if (waits && in_doubt && context->now_ms >= channel->progress_ms + HOLE_WAIT_MS)
            skip_hole(&in);
    }
}

void stream_restart(packet_stream *self, size_t *held_by_all)
{
    self->joined_late = true;
    self->knows_unsequenced = false;
    for (size_t i = 0; i < self->channel_count; i++) {
        stream_channel *channel = &self->channels[i];
        channel->lost_position = true;
        while (channel->reliables)
            drop(self, &channel->reliables, channel->reliables, held_by_all);
        while (channel->unreliables)
            drop(self, &channel->unreliables, channel->unreliables, held_by_all);
    }
}

void stream_free(packet_stream *self, size_t *held_by_all)
{
    stream_restart(self, held_by_all);
    free(self->channels);
    *self = (packet_stream){0};
}
