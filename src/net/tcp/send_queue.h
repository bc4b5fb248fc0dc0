/* The outgoing data of one TCP connection. Bytes cannot be taken back once written, so
 * DELIVER_LATEST messages are held aside until the previous ones have been sent. Meanwhile those of
 * a newer tick replace them. */
#ifndef NET_TCP_SEND_QUEUE_H
#define NET_TCP_SEND_QUEUE_H

#include "net/tcp/framing.h"

enum {
    SEND_QUEUE_MAX_BYTES = 4 << 20,    /* past this, a reliable send fails */
    SEND_QUEUE_MAX_LATEST = 256 << 10, /* per tick; any more is dropped */
    SEND_QUEUE_SLACK = 4096 /* older bytes that may still be unsent when newer ones are written */
};

/* Set the first three members and zero the rest, and free the two buffers at the end. Positions
 * count bytes since it connected. */
typedef struct send_queue {
    const framing *kind;
    framer *frames;
    pt_socket socket;
    buffer bytes;  /* framed, and not yet taken by the kernel */
    buffer latest; /* messages, each after its size */
    bool latest_is_stale;
    bool broken;            /* a write has failed, so output is discarded */
    uint64_t written, sent; /* positions: given to the kernel; known to be on the network */
    uint64_t reliable_end, latest_end;
    size_t reliable_bytes; /* in messages that may still be unsent */
    uint64_t writes;
} send_queue;

bool send_queue_add(send_queue *self, delivery how, const void *data, size_t size);
/* Writes as much of `bytes` as the kernel accepts. */
void send_queue_write(send_queue *self);
/* The same, adding the latest messages if the previous ones have been sent. Call it once a tick. */
void send_queue_flush(send_queue *self);
/* An upper bound on the reliable bytes that are not yet on the network. */
size_t send_queue_backlog(const send_queue *self);

#endif
