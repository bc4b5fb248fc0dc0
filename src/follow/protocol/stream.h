/* Turns the commands that one end of a connection sends into the packets that ENet would give the
 * other end: reliable ones once and in order, and of the rest exactly those that ENet keeps. */
#ifndef FOLLOW_PROTOCOL_STREAM_H
#define FOLLOW_PROTOCOL_STREAM_H

#include "net/enet/datagram.h"

typedef enum stream_delivery {
    STREAM_RELIABLE,
    STREAM_UNRELIABLE,
    STREAM_UNSEQUENCED
} stream_delivery;

typedef struct stream_packet {
    uint8_t channel;
    stream_delivery delivery;
    uint16_t sequence;   /* of a reliable packet's last command */
    const uint8_t *data; /* NULL for reliable packets that were sent but never seen */
    size_t size;
} stream_packet;

/* What the functions below need from their caller. */
typedef struct stream_context {
    void (*deliver)(void *user, const stream_packet *packet);
    void *user;
    uint64_t now_ms;
    size_t *held_by_all; /* bytes; the streams share one limit */
} stream_context;

/* Zeroed, it is at the start of a connection. */
typedef struct packet_stream {
    struct stream_channel *channels;
    size_t channel_count;
    size_t held_count, held_bytes;
    uint8_t channel_limit; /* how many the receiver has; 0 if that is unknown */
    bool joined_late;      /* so a channel's position is unknown until its first command */
    bool may_miss;         /* the receiver may get commands that we do not */
    bool knows_unsequenced;
    uint16_t unsequenced_base;
    uint8_t unsequenced_seen[ENET_PEER_UNSEQUENCED_WINDOW_SIZE / 8];
} packet_stream;

/* Ignores commands that carry no packet. False if ENet would refuse the command, and with it the
 * rest of the datagram. */
bool stream_read(packet_stream *self, const datagram_command *command,
                 const stream_context *context);
/* For a stream that `may_miss`: the receiver has acknowledged this command, so if we have
 * not seen it, we never will. */
void stream_acknowledged(packet_stream *self, uint8_t channel, uint16_t sequence,
                         const stream_context *context);
/* Stops waiting for commands that we have probably missed. Call it about once a second. */
void stream_expire(packet_stream *self, const stream_context *context);
/* After datagrams were missed: drops what is held, and goes on from the next command. */
void stream_restart(packet_stream *self, size_t *held_by_all);
void stream_free(packet_stream *self, size_t *held_by_all);

#endif
