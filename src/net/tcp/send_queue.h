/* What waits to go down one stream. Bytes in a stream cannot be taken back, so latest state is kept
 * aside, where a newer tick's replaces it, until the state before it has left the machine. */
#ifndef NET_TCP_SEND_QUEUE_H
#define NET_TCP_SEND_QUEUE_H

#include "net/tcp/framing.h"

enum {
    SPOOL_MAX_BYTES = 4 << 20,    /* past this, a reliable send fails */
    SPOOL_MAX_LATEST = 256 << 10, /* in one tick; more is lost */
    SPOOL_SLACK = 4096            /* of older state that may still be unsent when more follows */
};

/* Zeroed and given its first three members, it is empty. Positions count from the stream's start.
 */
typedef struct spool {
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
} spool;

bool spool_add(spool *self, delivery how, const void *data, size_t size);
/* Gives the kernel what it will take of `bytes`. */
void spool_write(spool *self);
/* The same, with the latest state if its turn has come. It ends a tick. */
void spool_flush(spool *self);
/* Reliable bytes that have not left the machine, at most. */
size_t spool_backlog(const spool *self);
void spool_release(spool *self);

#endif
