#include "wire/packet_sample.h"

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

void sample_write(draft out, const packet_sample *sample)
{
    put_bool(out, PACKET_FROM_PLAYER, sample->from_player);
    put_uint(out, PACKET_CHANNEL, sample->channel);
    put_text(out, PACKET_DELIVERY, sample->delivery);
    put_uint(out, PACKET_SIZE, sample->size);
    put_bytes(out, PACKET_DATA, sample->data, sample_kept(sample));
}

bool sample_read(message *in, packet_sample *out)
{
    uint64_t channel = get_uint(in, PACKET_CHANNEL);
    *out = (packet_sample){.from_player = get_bool(in, PACKET_FROM_PLAYER),
                           .channel = (uint8_t)channel,
                           .size = get_uint(in, PACKET_SIZE)};
    get_text(in, PACKET_DELIVERY, out->delivery, sizeof out->delivery);
    return channel <= UINT8_MAX && get_bytes(in, PACKET_DATA, out->data, sample_kept(out));
}
