#include "wire/packet_sample.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "wire/admin.h"

size_t sample_kept(const packet_sample *sample)
{
    return (size_t)MIN(sample->size, SAMPLE_BYTES);
}

const char *sample_sender(const packet_sample *sample)
{
    return sample->from_player ? "player" : "server";
}

packet_sample *sample_copy(const packet_sample *sample)
{
    packet_sample *copy = malloc(sizeof *copy + sample->rest_size);
    if (!copy)
        return NULL;
    *copy = *sample;
    copy->rest = sample->rest_size ? memcpy(copy + 1, sample->rest, sample->rest_size) : NULL;
    return copy;
}

void sample_write(draft out, const packet_sample *sample, bool whole)
{
    put_bool(out, PACKET_FROM_PLAYER, sample->from_player);
    put_uint(out, PACKET_CHANNEL, sample->channel);
    put_text(out, PACKET_DELIVERY, sample->delivery);
    put_uint(out, PACKET_SIZE, sample->size);
    put_bytes(out, PACKET_DATA, sample->data, sample_kept(sample));
    if (whole && sample->rest_size)
        put_bytes(out, PACKET_REST, sample->rest, sample->rest_size);
    if (whole && sample->is_counted)
        put_uint(out, PACKET_LEFT_OUT, sample->left_out);
}

bool sample_read(message *in, packet_sample *out)
{
    uint64_t channel = get_uint(in, PACKET_CHANNEL);
    *out = (packet_sample){.from_player = get_bool(in, PACKET_FROM_PLAYER),
                           .channel = (uint8_t)channel,
                           .size = get_uint(in, PACKET_SIZE),
                           .is_counted = message_has(in, PACKET_LEFT_OUT),
                           .left_out = get_uint(in, PACKET_LEFT_OUT)};
    if (message_has(in, PACKET_REST))
        out->rest = pt_read_bytes(get_key(in, PACKET_REST), &out->rest_size);
    if (sample_kept(out) + out->rest_size > MIN(out->size, SAMPLE_WHOLE_BYTES))
        return false;
    get_text(in, PACKET_DELIVERY, out->delivery, sizeof out->delivery);
    return channel <= UINT8_MAX && get_bytes(in, PACKET_DATA, out->data, sample_kept(out));
}
