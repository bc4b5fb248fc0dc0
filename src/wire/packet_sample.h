/* The part of a sampled packet that an event lacks: its direction, channel and first bytes. */
#ifndef WIRE_PACKET_SAMPLE_H
#define WIRE_PACKET_SAMPLE_H

#include "wire/message.h"

enum { SAMPLE_BYTES = 256 };

typedef struct packet_sample {
    bool from_player;
    uint8_t channel;
    char delivery[32];
    uint64_t size; /* of the whole packet */
    uint8_t data[SAMPLE_BYTES];
} packet_sample;

/* How many bytes of `data` are in use. */
size_t sample_kept(const packet_sample *sample);
/* "player" or "server". */
const char *sample_sender(const packet_sample *sample);

/* These handle the keys that a PACKET has and an EVENT lacks. */
void sample_write(draft out, const packet_sample *sample);
bool sample_read(message *in, packet_sample *out);

#endif
