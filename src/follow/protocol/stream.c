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
    RECENT_COMMANDS = 256,
    JOIN_DOUBT_MS = 10000, /* for this long, a guessed position may have come from a resend */
    DOUBTED_HOLE_MS = 2000,
    HOLE_MS = 10000
};

/* A packet that waits for an earlier one, or for the rest of its fragments. */
typedef struct held {
    struct held *prev, *next;
    uint16_t reliable, unreliable; /* its sequence numbers */
    uint32_t fragments, remaining; /* both 0 if it came whole */
    bool missed;                   /* some or all of it was never seen */
    uint64_t arrived_ms;           /* of its latest fragment */
    size_t size;
    uint8_t data[]; /* then one bit for each fragment that has come */
} held;

typedef struct stream_channel {
    uint16_t reliable, unreliable; /* the sequence numbers last delivered */
    bool has_position, lost_position;
    held *reliables, *unreliables; /* in order */
    uint64_t joined_ms;            /* when the position was guessed; 0 if it is certain */
    uint64_t moved_ms;             /* when it last changed */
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

static void move_to(const reading *in, uint16_t sequence)
{
    in->channel->reliable = sequence;
    in->channel->unreliable = 0;
    in->channel->moved_ms = in->context->now_ms;
}

/* An unreliable packet is delivered only while the reliable one that it follows is the latest. So
 * if a resend releases several reliable packets at once, the unreliable ones between them are lost.
 * Of the incomplete ones, ENet keeps the last two and the one that has `just_begun`, until a later
 * one is complete. */
static void deliver_unreliables(const reading *in, const held *just_begun)
{
    stream_channel *channel = in->channel;
    const held *first_kept = channel->unreliables;
    for (const held *packet = channel->unreliables; packet; packet = packet->next) {
        bool current = packet->reliable == channel->reliable;
        if (!current && is_in_window(channel, packet->reliable))
            break;
        if (current && packet->remaining) {
            first_kept = packet == first_kept ? packet : packet->prev;
            continue;
        }
        if (current) {
            channel->unreliable = packet->unreliable;
            deliver(in, STREAM_UNRELIABLE, packet->data, packet->size);
        }
        first_kept = packet->next;
    }
    for (held *packet = channel->unreliables, *next; packet && packet != first_kept;
         packet = next) {
        next = packet->next;
        if (packet != just_begun)
            drop(in->stream, &channel->unreliables, packet, in->context->held_by_all);
    }
}

static bool is_ahead(const stream_channel *channel, uint16_t sequence)
{
    return sequence != channel->reliable && is_in_window(channel, sequence);
}

static void deliver_reliables(const reading *in)
{
    stream_channel *channel = in->channel;
    bool moved = false;
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot tell that drop() moves the list's head */
    for (held *packet; (packet = channel->reliables);) {
        if (!packet->remaining && distance(channel, packet->reliable) == 1) {
            move_to(in, (uint16_t)(channel->reliable + MAX(packet->fragments, 1)));
            deliver(in, STREAM_RELIABLE, packet->missed ? NULL : packet->data, packet->size);
            moved = true;
        } else if (is_ahead(channel, packet->reliable)) {
            break;
        }
        drop(in->stream, &channel->reliables, packet, in->context->held_by_all);
    }
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
    if (moved)
        deliver_unreliables(in, NULL);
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

static held *find(const reading *in, held *list, const held *like)
{
    held *found = find_at_or_before(in->channel, list, like->reliable, like->unreliable);
    return found && found->reliable == like->reliable && found->unreliable == like->unreliable
               ? found
               : NULL;
}

/* If there is no room, it restarts the stream, reports a hole, and returns NULL. */
static held *hold(const reading *in, held **list, const held *like)
{
    size_t cost = cost_of(like->size, like->fragments);
    if (!has_room(in, cost)) {
        stream_restart(in->stream, in->context->held_by_all);
        deliver(in, STREAM_RELIABLE, NULL, 0);
        return NULL;
    }
    held *added = xcalloc(1, cost);
    *added = *like;
    added->remaining = like->fragments;
    added->arrived_ms = in->context->now_ms;
    held *before = find_at_or_before(in->channel, *list, like->reliable, like->unreliable);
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

static void deliver_list(const reading *in, held *const *list)
{
    if (list == &in->channel->reliables)
        deliver_reliables(in);
    else
        deliver_unreliables(in, NULL);
}

/* Here and below, `like` has the packet's position. */
static void hold_whole(const reading *in, held **list, held *like, const datagram_command *command)
{
    like->size = command->size;
    held *packet = find(in, *list, like) ? NULL : hold(in, list, like);
    if (!packet)
        return;
    memcpy(packet->data, command->data, command->size);
    deliver_list(in, list);
}

/* False if ENet would refuse it. */
static bool hold_fragment(const reading *in, held **list, held *like,
                          const datagram_command *command)
{
    uint32_t index = datagram_u32(DATAGRAM_FIELD(command, sendFragment.fragmentNumber));
    uint32_t offset = datagram_u32(DATAGRAM_FIELD(command, sendFragment.fragmentOffset));
    like->fragments = datagram_u32(DATAGRAM_FIELD(command, sendFragment.fragmentCount));
    like->size = datagram_u32(DATAGRAM_FIELD(command, sendFragment.totalLength));
    if (like->fragments > ENET_PROTOCOL_MAXIMUM_FRAGMENT_COUNT || index >= like->fragments ||
        like->size > ENET_HOST_DEFAULT_MAXIMUM_PACKET_SIZE || offset >= like->size ||
        command->size > like->size - offset)
        return false;
    held *packet = find(in, *list, like);
    if (packet && (packet->fragments != like->fragments || packet->size != like->size))
        return packet->missed;
    if (!packet && (packet = hold(in, list, like)) && list == &in->channel->unreliables)
        deliver_unreliables(in, packet);
    if (!packet || !mark_fragment(packet, index))
        return true;
    memcpy(packet->data + offset, command->data, command->size);
    packet->arrived_ms = in->context->now_ms;
    if (!packet->remaining)
        deliver_list(in, list);
    return true;
}

/* After a restart, a command behind the old position is a resend, or else the numbers have wrapped.
 * Wrapping takes time, and resends stop. */
static bool is_resend(const reading *in, uint16_t latest)
{
    uint16_t behind = (uint16_t)(in->channel->reliable - latest);
    bool is_fresh = in->context->now_ms < in->channel->moved_ms + ENET_PEER_TIMEOUT_MAXIMUM;
    return behind > 0 && behind <= (is_fresh ? INT16_MAX : RECENT_COMMANDS);
}

/* Takes `latest` as the channel's position if that is unknown. False for a resend. */
static bool find_position(const reading *in, uint16_t latest)
{
    stream_channel *channel = in->channel;
    if (channel->has_position && !channel->lost_position)
        return true;
    if (channel->has_position && is_resend(in, latest))
        return false;
    if (latest != channel->reliable)
        move_to(in, latest);
    channel->has_position = true;
    channel->lost_position = false;
    channel->joined_ms = MAX(in->context->now_ms, 1);
    return true;
}

static bool read_reliable(const reading *in, const datagram_command *command)
{
    stream_channel *channel = in->channel;
    bool is_fragment = command->kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT;
    uint16_t sequence =
        is_fragment ? datagram_u16(DATAGRAM_FIELD(command, sendFragment.startSequenceNumber))
                    : command->sequence;
    if (!find_position(in, (uint16_t)(sequence - 1)) || !is_in_window(channel, sequence))
        return true;
    if (sequence == channel->reliable)
        return !is_fragment || in->stream->may_miss;
    if (is_fragment)
        return hold_fragment(in, &channel->reliables, &(held){.reliable = sequence}, command);
    if (distance(channel, sequence) == 1 && !channel->reliables && !channel->unreliables) {
        move_to(in, sequence);
        deliver(in, STREAM_RELIABLE, command->data, command->size);
    } else {
        hold_whole(in, &channel->reliables, &(held){.reliable = sequence}, command);
    }
    return true;
}

static bool read_unreliable(const reading *in, const datagram_command *command)
{
    stream_channel *channel = in->channel;
    /* A fragment's start sequence number is at the same offset. */
    held like = {.reliable = command->sequence,
                 .unreliable = datagram_u16(
                     DATAGRAM_FIELD(command, sendUnreliable.unreliableSequenceNumber))};
    if (!find_position(in, like.reliable) || !is_in_window(channel, like.reliable))
        return true;
    bool current = like.reliable == channel->reliable;
    if (current && like.unreliable <= channel->unreliable)
        return true;
    if (command->kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT)
        return hold_fragment(in, &channel->unreliables, &like, command);
    if (current && !channel->unreliables) {
        channel->unreliable = like.unreliable;
        deliver(in, STREAM_UNRELIABLE, command->data, command->size);
    } else {
        hold_whole(in, &channel->unreliables, &like, command);
    }
    return true;
}

/* ENet remembers one block of 1,024 counters, and drops a packet from an earlier block. */
static bool read_unsequenced(const reading *in, const datagram_command *command)
{
    packet_stream *self = in->stream;
    uint16_t counter = datagram_u16(DATAGRAM_FIELD(command, sendUnsequenced.unsequencedGroup));
    unsigned index = counter % ENET_PEER_UNSEQUENCED_WINDOW_SIZE;
    bool knows_base = self->knows_unsequenced || !self->joined_late;
    if (knows_base && (uint16_t)(counter - self->unsequenced_base) >=
                          ENET_PEER_FREE_UNSEQUENCED_WINDOWS * ENET_PEER_UNSEQUENCED_WINDOW_SIZE)
        return true;
    self->knows_unsequenced = true;
    if (counter - index != self->unsequenced_base) {
        self->unsequenced_base = (uint16_t)(counter - index);
        memset(self->unsequenced_seen, 0, sizeof self->unsequenced_seen);
    }
    if (self->unsequenced_seen[index / 8] >> index % 8 & 1)
        return true;
    self->unsequenced_seen[index / 8] |= (uint8_t)(1 << index % 8);
    deliver(in, STREAM_UNSEQUENCED, command->data, command->size);
    deliver_unreliables(in, NULL);
    return true;
}

static reading begin(packet_stream *self, uint8_t number, const stream_context *context)
{
    while (self->channel_count <= number)
        PUSH(self->channels, self->channel_count)->has_position = !self->joined_late;
    return (reading){
        .stream = self, .context = context, .channel = &self->channels[number], .number = number};
}

bool stream_read(packet_stream *self, const datagram_command *command,
                 const stream_context *context)
{
    static bool (*const readers[ENET_PROTOCOL_COMMAND_MASK + 1])(const reading *,
                                                                 const datagram_command *) = {
        [ENET_PROTOCOL_COMMAND_SEND_RELIABLE] = read_reliable,
        [ENET_PROTOCOL_COMMAND_SEND_FRAGMENT] = read_reliable,
        [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE] = read_unreliable,
        [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT] = read_unreliable,
        [ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED] = read_unsequenced};
    if (!readers[command->kind])
        return true;
    if (command->channel >= (self->channel_limit ? self->channel_limit : DATAGRAM_CONTROL_CHANNEL))
        return false;
    const reading in = begin(self, command->channel, context);
    return readers[command->kind](&in, command);
}

void stream_acknowledged(packet_stream *self, uint8_t number, uint16_t sequence,
                         const stream_context *context)
{
    if (number == DATAGRAM_CONTROL_CHANNEL)
        return;
    const reading in = begin(self, number, context);
    stream_channel *channel = in.channel;
    if (!channel->has_position || channel->lost_position || !is_ahead(channel, sequence))
        return;
    held *packet = find_at_or_before(channel, channel->reliables, sequence, 0);
    uint16_t index = packet ? (uint16_t)(sequence - packet->reliable) : 0;
    if (!packet || index >= MAX(packet->fragments, 1))
        hold(&in, &channel->reliables, &(held){.reliable = sequence, .missed = true});
    else if (packet->fragments && mark_fragment(packet, index))
        packet->missed = true;
    deliver_reliables(&in);
}

/* The first packet that waits for a reliable command, or NULL. */
static held *first_blocked(const stream_channel *channel)
{
    if (channel->reliables)
        return channel->reliables;
    held *packet = channel->unreliables;
    while (packet && !is_ahead(channel, packet->reliable))
        packet = packet->next;
    return packet;
}

static bool is_overdue(const reading *in, const held *packet)
{
    uint64_t joined_ms = in->channel->joined_ms;
    bool in_doubt = joined_ms && packet->arrived_ms < joined_ms + JOIN_DOUBT_MS;
    return in->context->now_ms >= packet->arrived_ms + (in_doubt ? DOUBTED_HOLE_MS : HOLE_MS);
}

/* Gives up on what the packet waits for. */
static void skip_hole(const reading *in, held *blocked)
{
    bool is_reliable = blocked == in->channel->reliables;
    if (is_reliable && distance(in->channel, blocked->reliable) == 1) {
        blocked->missed = true;
        blocked->remaining = 0;
    } else {
        move_to(in, (uint16_t)(blocked->reliable - is_reliable));
        deliver(in, STREAM_RELIABLE, NULL, 0);
        deliver_unreliables(in, NULL);
    }
    deliver_reliables(in);
}

void stream_expire(packet_stream *self, const stream_context *context)
{
    for (size_t i = 0; self->may_miss && self->held_count && i < self->channel_count; i++) {
        const reading in = begin(self, (uint8_t)i, context);
        for (held *packet; (packet = first_blocked(in.channel)) && is_overdue(&in, packet);)
            skip_hole(&in, packet);
    }
}

void stream_restart(packet_stream *self, size_t *held_by_all)
{
    self->joined_late = self->may_miss = true;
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
