/* What session logic and the admin link see of a network: connections that carry messages. */
#ifndef NET_TRANSPORT_H
#define NET_TRANSPORT_H

#include "peertop/types.h"

enum {
    LINK_MAX_RELIABLE = 65535,
    LINK_MAX_LATEST = 1200, /* under the MTU, because ENet leaks unreliable fragments */
    LINK_ADDRESS_SIZE = 64,
    LINK_LOST = 0 /* the close code when the other end gave none */
};

/* A connection's life is the same on every transport: whatever is heard keeps it. */
enum {
    LINK_PENDING_TIMEOUT_MS = 5000, /* for a caller to complete its connection */
    LINK_MAKE_WAY_MS = 500,         /* the same, when others wait for its place */
    LINK_SILENT_MS = 2000,          /* a working link is rarely unheard for this long */
    LINK_TIMEOUT_MS = 30000,        /* of silence, after which it is lost */
    LINK_CLOSING_MS = 3000,         /* that an end which is running needs for our last messages */
    /* They are kept this long for one that has stopped, unless a newcomer needs the room. */
    LINK_LINGER_MS = 60000
};

typedef enum delivery {
    DELIVER_RELIABLE, /* once, and in order */
    DELIVER_LATEST    /* may be lost, repeated or overtaken; send again what still matters */
} delivery;

typedef struct transport transport;

/* One connection. The transport owns it: it is gone once `closed` returns, or at link_close(). */
typedef struct link_conn {
    transport *via;
    void *user;
    char address[LINK_ADDRESS_SIZE]; /* of the other end */
    bool loopback;
} link_conn;

/* Called from transport_poll(). They may send and close, but not destroy the transport. A dial
 * that fails gives `closed` with no `opened`. `data` lasts until `received` returns. */
typedef struct link_handlers {
    void (*opened)(void *user, link_conn *conn);
    void (*received)(void *user, link_conn *conn, const uint8_t *data, size_t size);
    void (*closed)(void *user, link_conn *conn, uint32_t code);
    /* Tells of half-open connections that were given up, and the last one's address. Optional. */
    void (*abandoned)(void *user, const char *text, const char *address);
    uint32_t pending_timeout_ms; /* 0 for the default */
    /* Callers are turned away rather than take the last of the process's descriptors. */
    bool spares_descriptors;
} link_handlers;

static inline uint32_t link_pending_timeout_ms(const link_handlers *handlers)
{
    return handlers->pending_timeout_ms ? handlers->pending_timeout_ms : LINK_PENDING_TIMEOUT_MS;
}

typedef struct transport_ops {
    const char *name;
    void (*poll)(transport *self, uint64_t now_ms, const link_handlers *handlers, void *user);
    void (*flush)(transport *self);
    bool (*closing)(const transport *self);
    void (*destroy)(transport *self);
    bool (*send)(link_conn *conn, delivery how, const void *data, size_t size);
    void (*close)(link_conn *conn, uint32_t code);
    size_t (*backlog)(const link_conn *conn);
    pt_link (*figures)(const link_conn *conn);
    uint64_t (*silence)(const link_conn *conn); /* NULL if it carries only messages */
    bool (*impair)(link_conn *conn, const pt_conditions *conditions);
    void (*outwait)(link_conn *conn, uint32_t silence_ms); /* NULL if it has no timeout */
    void (*favour)(link_conn *conn, bool favoured);        /* NULL if its probes have no budget */
    /* True if it has nothing to do until its socket is readable. May be NULL. */
    bool (*idle)(const transport *self);
} transport_ops;

struct transport {
    const transport_ops *ops;
    pt_socket socket;                /* readable when there is something to poll; -1 if none */
    char address[LINK_ADDRESS_SIZE]; /* where it is bound */
};

/* Takes in a bounded amount of what has arrived, without waiting. */
static inline void transport_poll(transport *self, uint64_t now_ms, const link_handlers *handlers,
                                  void *user)
{
    self->ops->poll(self, now_ms, handlers, user);
}

/* Sends what is queued. Call it once, after a tick's sends. */
static inline void transport_flush(transport *self)
{
    self->ops->flush(self);
}

/* True while a connection that we closed is still delivering its last messages, for at most
 * LINK_CLOSING_MS each. */
static inline bool transport_closing(const transport *self)
{
    return self->ops->closing(self);
}

/* Drops what connections remain, with one unconfirmed notice each and no handler called. */
static inline void transport_destroy(transport *self)
{
    if (self)
        self->ops->destroy(self);
}

/* Copies the data. False if it is too large, or the connection cannot take it. */
static inline bool link_send(link_conn *conn, delivery how, const void *data, size_t size)
{
    return conn->via->ops->send(conn, how, data, size);
}

/* The other end gets the reliable messages already sent, then `code`. No handler hears more. */
static inline void link_close(link_conn *conn, uint32_t code)
{
    conn->via->ops->close(conn, code);
}

/* Reliable bytes not yet acknowledged; on a stream, not yet on the network. The sender must
 * restrain them: ENet has no limit, and a stream refuses more at 4 MiB. */
static inline size_t link_backlog(const link_conn *conn)
{
    return conn->via->ops->backlog(conn);
}

static inline pt_link link_figures(const link_conn *conn)
{
    return conn->via->ops->figures(conn);
}

/* How long nothing at all has come from the other end, as of the last poll, given how long no
 * message has. An acknowledgement or a part of a message counts. */
static inline uint64_t link_silence_ms(const link_conn *conn, uint64_t since_message_ms)
{
    uint64_t silence_ms = conn->via->ops->silence ? conn->via->ops->silence(conn) : UINT64_MAX;
    return silence_ms < since_message_ms ? silence_ms : since_message_ms;
}

/* For a caller that times silence itself: the transport will not give up any sooner. */
static inline void link_outwait(link_conn *conn, uint32_t silence_ms)
{
    if (conn->via->ops->outwait)
        conn->via->ops->outwait(conn, silence_ms);
}

/* Gives the connection a larger share of the probes that its figures come from, or takes it back.
 */
static inline void link_favour(link_conn *conn, bool favoured)
{
    if (conn->via->ops->favour)
        conn->via->ops->favour(conn, favoured);
}

/* Adds latency, jitter and loss until called again with zeros. False if it cannot. */
static inline bool link_impair(link_conn *conn, const pt_conditions *conditions)
{
    return conn->via->ops->impair(conn, conditions);
}

#endif
