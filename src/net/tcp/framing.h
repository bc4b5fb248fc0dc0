/* How a stream of bytes carries a greeting, messages and a close code. It owns no socket. */
#ifndef NET_TCP_FRAMING_H
#define NET_TCP_FRAMING_H

#include "base/buffer.h"
#include "net/transport.h"

/* One connection's framing. Its owner fills in the first group and zeroes the rest. */
typedef struct framer {
    buffer *out;  /* where bytes for the other end go */
    bool dialled; /* this end speaks first */
    void *user;   /* for the two below, which may put and finish */
    void (*opened)(void *user);
    void (*received)(void *user, const uint8_t *data, size_t size);

    bool second_hand; /* the other end acts for someone else: a web page, or a proxy's client */
    bool ended;       /* it has closed, or has sent what it must not; take no more */
    uint32_t code;    /* its close code */
    void *state;
} framer;

typedef struct framing {
    const char *name;
    /* `host` is the HOST:PORT that was dialled, or NULL. False if memory runs out. */
    bool (*start)(framer *self, const char *host);
    /* Takes bytes, cut anywhere. */
    void (*take)(framer *self, const uint8_t *data, size_t size);
    /* Once opened: writes a message of 1 to LINK_MAX_RELIABLE bytes, or the close code. */
    void (*put)(framer *self, const void *data, size_t size);
    void (*finish)(framer *self, uint32_t code);
    /* Also after a start that failed. */
    void (*release)(framer *self);
} framing;

/* A length before each message. */
extern const framing tcp_framing;
/* Binary WebSocket messages. Whatever names this needs wslay, http-parser and nettle. */
extern const framing ws_framing;

#endif
