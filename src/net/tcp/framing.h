/* Encodes and decodes a TCP connection's handshake, messages and close code. It does no I/O. */
#ifndef NET_TCP_FRAMING_H
#define NET_TCP_FRAMING_H

#include "base/buffer.h"
#include "net/transport.h"

/* One connection's framing state. Fill in the first group and zero the rest. */
typedef struct framer {
    buffer *out;  /* where bytes for the other end go */
    bool dialled; /* this end starts the handshake */
    void *user;   /* for the two callbacks, which may call `put` and `finish` */
    void (*opened)(void *user);
    void (*received)(void *user, const uint8_t *data, size_t size);

    bool proxied;  /* the other end is a web page or a proxy, acting for someone else */
    bool ended;    /* it has closed or broken the protocol; pass it no more data */
    uint32_t code; /* its close code */
    void *state;
} framer;

typedef struct framing {
    const char *name;
    /* `host` is the HOST:PORT that was dialled, or NULL. False if memory runs out. */
    bool (*start)(framer *self, const char *host);
    /* Parses received bytes, which may be split anywhere. */
    void (*take)(framer *self, const uint8_t *data, size_t size);
    /* Once opened: writes a message of 1 to LINK_MAX_RELIABLE bytes, or the close code. */
    void (*put)(framer *self, const void *data, size_t size);
    void (*finish)(framer *self, uint32_t code);
    /* Call it even if `start` failed. */
    void (*release)(framer *self);
} framing;

/* Plain TCP: each message follows its length. */
extern const framing tcp_framing;

#endif
