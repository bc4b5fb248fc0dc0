/* One connection of a stream transport, from its greeting to its last byte. */
#ifndef NET_TCP_TCP_CONN_H
#define NET_TCP_TCP_CONN_H

#include "net/enet/half_open.h"
#include "net/tcp/send_queue.h"
#include "os/socket.h"

typedef enum stream_phase {
    STREAM_GREETING,
    STREAM_OPEN,
    STREAM_PARTING, /* no handler hears more; its last bytes are on their way */
    STREAM_GONE     /* to be freed, outside any handler */
} stream_phase;

typedef struct tcp_conn {
    link_conn base;
    struct tcp_conn *prev, *next;
    stream_phase phase;
    framer frames;
    send_queue out;
    bool awaits_room, closed_by_us, half_closed;
    uint64_t since_ms, limit_ms; /* of this phase; when open, of silence */
    uint64_t read;
    struct {
        uint64_t since_ms, read, written;
        double in_per_s, out_per_s;
    } traffic;
} tcp_conn;

typedef struct stream {
    transport base; /* its socket is the watcher */
    transport_ops ops;
    const framing *kind;
    int listener; /* -1 if it dialled */
    bool paused;  /* not accepting, for want of descriptors or room */
    bool polled;
    tcp_conn *conns; /* oldest first */
    size_t live, gone, limit;
    abandoned_calls abandoned;
    uint64_t now_ms, tended_ms, accepted_ms;
    const link_handlers *handlers;
    void *user;
} stream;

/* Takes the socket, on failure too. `dialled` is the HOST:PORT, or NULL if it was accepted. */
tcp_conn *tcp_conn_begin(stream *owner, int socket, const endpoint *other, const char *dialled);
/* Reads and writes what it can. */
void tcp_conn_serve(tcp_conn *conn);
void tcp_conn_flush(tcp_conn *conn);
/* Keeps its deadline and its traffic figures. Call it a few times a second. */
void tcp_conn_tend(tcp_conn *conn);
/* Closes its socket now, and calls no handler. */
void tcp_conn_drop(tcp_conn *conn);
/* The same for a caller that has not finished its greeting, which is counted. */
void tcp_conn_abandon(tcp_conn *conn);
void tcp_conn_free(tcp_conn *conn);
/* Fills in the operations on a connection. */
void tcp_conn_offer(transport_ops *ops);

#endif
