/* The part of a sampled packet that an event lacks: its direction, channel and bytes. */
#ifndef WIRE_PACKET_SAMPLE_H
#define WIRE_PACKET_SAMPLE_H

#include "wire/message.h"

enum { SAMPLE_BYTES = 256, SAMPLE_WHOLE_BYTES = 32768 };

typedef struct packet_sample {
    bool from_player;
    uint8_t channel;
    char delivery[32];
    uint64_t size; /* of the whole packet */
    uint8_t data[SAMPLE_BYTES];
    /* The bytes after those, up to SAMPLE_WHOLE_BYTES in all. Only a console that asks gets them.
     */
    const uint8_t *rest;
    size_t rest_size;
    bool is_counted;   /* the session knows `left_out` */
    uint64_t left_out; /* of this connection's packets, since the last that was shown */
} packet_sample;

/* How many bytes of `data` are in use. */
size_t sample_kept(const packet_sample *sample);
/* "player" or "server". */
const char *sample_sender(const packet_sample *sample);

/* Copies it, with its `rest`, into one block for free(). NULL if memory runs out. */
packet_sample *sample_copy(const packet_sample *sample);

/* These handle the keys that a PACKET has and an EVENT lacks. Only with `whole` are `rest` and
 * `left_out` written. After reading, `rest` points into the message. */
void sample_write(draft out, const packet_sample *sample, bool whole);
bool sample_read(message *in, packet_sample *out);

#endif
