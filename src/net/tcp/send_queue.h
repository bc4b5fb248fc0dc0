/* What waits to go down one stream. Bytes in a stream cannot be taken back, so latest state is kept
 * aside, where a newer tick's replaces it, until the state before it has left the machine. */
#ifndef NET_TCP_SEND_QUEUE_H
#define NET_TCP_SEND_QUEUE_H

#include "net/tcp/framing.h"

enum {
    SEND_QUEUE_MAX_BYTES = 4 << 20,    /* past this, a reliable send fails */
    SEND_QUEUE_MAX_LATEST = 256 << 10, /* in one tick; more is lost */
    SEND_QUEUE_SLACK = 4096 /* of older state that may still be unsent when more follows */
};

/* Zeroed and given its first three members, it is empty. Positions count from the stream's start.
 */
typedef struct send_queue {
    const framing *kind;
    framer *frames;
    int socket;
    buffer bytes;  /* framed, and not yet taken by the kernel */
    buffer latest; /* messages, each after its size */
    bool latest_is_old;
    bool broken;            /* a write has failed, and output is thrown away */
    uint64_t written, left; /* to the kernel; known to have left it */
    uint64_t reliable_end, latest_end;
    size_t reliable_bytes; /* of messages that may not have left */
    uint64_t writes;
} send_queue;

bool send_queue_add(send_queue *self, delivery how, const void *data, size_t size);
/* Gives the kernel what it will take of `bytes`. */
void send_queue_write(send_queue *self);
/* The same, with the latest state if its turn has come. It ends a tick. */
void send_queue_flush(send_queue *self);
/* Reliable bytes that have not left the machine, at most. */
size_t send_queue_backlog(const send_queue *self);
void send_queue_release(send_queue *self);

#endif
