/* One connection of a TCP or WebSocket transport, from its handshake to its last byte. */
#ifndef NET_TCP_TCP_CONN_H
#define NET_TCP_TCP_CONN_H

#include "net/abandoned.h"
#include "net/tcp/send_queue.h"

typedef enum tcp_state {
    TCP_HANDSHAKE,
    TCP_OPEN,
    TCP_CLOSING, /* sending its last bytes; no handler is called again */
    TCP_CLOSED   /* waiting to be freed, outside any handler */
} tcp_state;

typedef struct tcp_conn {
    link_conn base;
    struct tcp_conn *prev, *next;
    tcp_state state;
    framer frames;
    send_queue out;
    bool wants_write, closed_by_us, half_closed;
    uint64_t since_ms; /* when the state began or, if open, when data last arrived */
    uint64_t limit_ms; /* the timeout from then */
    uint64_t read;
    struct {
        uint64_t since_ms, read, written;
        double in_per_s, out_per_s;
    } traffic;
} tcp_conn;

typedef struct tcp_transport {
    transport base; /* its source is a poller of all the sockets */
    transport_ops ops;
    const framing *kind;
    pt_socket listener; /* -1 if it dialled */
    bool paused;        /* not accepting, because descriptors or slots have run out */
    bool polled;
    tcp_conn *conns; /* oldest first */
    size_t live, closed, limit;
    abandoned_conns abandoned;
    uint64_t now_ms, ticked_ms, accepted_ms;
    const link_handlers *handlers;
    void *user;
} tcp_transport;

/* Takes ownership of the socket, even on failure. `dialled` is the HOST:PORT that we dialled, or
 * NULL for an accepted connection. */
tcp_conn *tcp_conn_create(tcp_transport *parent, pt_socket socket, const socket_address *other,
                          const char *dialled);
/* Reads and writes as much as it can without blocking. */
void tcp_conn_service(tcp_conn *conn);
void tcp_conn_flush(tcp_conn *conn);
/* Checks the timeout and updates the traffic rates. Call it a few times a second. */
void tcp_conn_tick(tcp_conn *conn);
/* Closes its socket now, and calls no handler. */
void tcp_conn_drop(tcp_conn *conn);
/* The same for a client that has not finished its handshake, which is counted for the log. */
void tcp_conn_abandon(tcp_conn *conn);
void tcp_conn_free(tcp_conn *conn);
void tcp_conn_set_ops(transport_ops *ops);

#endif
