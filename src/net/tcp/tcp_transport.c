#include "net/tcp/tcp_transport.h"

#include <stdlib.h>

#include "base/util.h"
#include "net/tcp/tcp_conn.h"
#include "os/os.h"

enum { TEND_MS = 250, ACCEPTS_PER_ROUND = 64 };

static bool make_room(stream *self)
{
    for (tcp_conn *conn = self->conns; conn && self->live >= self->limit; conn = conn->next) {
        if (conn->phase == STREAM_GREETING)
            tcp_conn_abandon(conn);
        else if (conn->phase == STREAM_PARTING)
            tcp_conn_drop(conn);
    }
    return self->live < self->limit;
}

/* A caller that cannot be accepted keeps the listener readable, which would spin the game's loop.
 */
static void set_paused(stream *self, bool paused)
{
    if (paused != self->paused)
        watcher_change((int)self->base.socket, self->listener, paused ? 0 : WATCH_READ, NULL);
    self->paused = paused;
}

/* An owner that times its pending connections may yet close the newest for saying nothing, so
 * callers wait that long. */
static bool may_soon_have_room(const stream *self)
{
    if (self->live < self->limit || !self->handlers->pending_timeout_ms ||
        self->now_ms - self->accepted_ms > LINK_MAKE_WAY_MS + TEND_MS)
        return false;
    for (const tcp_conn *conn = self->conns; conn; conn = conn->next)
        if (conn->phase == STREAM_GREETING || conn->phase == STREAM_PARTING)
            return false;
    return true;
}

static void accept_callers(stream *self)
{
    for (int i = 0; i < ACCEPTS_PER_ROUND; i++) {
        if (may_soon_have_room(self)) {
            set_paused(self, true);
            return;
        }
        endpoint from;
        int socket = socket_accept(self->listener, &from);
        if (socket < 0) {
            set_paused(self, socket == SOCKET_FAILED);
            return;
        }
        tcp_conn *conn = NULL;
        bool spared = self->handlers->spares_descriptors && socket_is_in_reserve(socket);
        if (!spared && make_room(self))
            conn = tcp_conn_begin(self, socket, &from, NULL);
        else
            socket_close(socket);
        if (!conn)
            continue;
        self->accepted_ms = self->now_ms;
        tcp_conn_serve(conn);
    }
}

static void serve_ready(stream *self)
{
    void *ready[WATCH_BATCH];
    size_t count = WATCH_BATCH;
    for (size_t rounds = self->live / WATCH_BATCH + 1; rounds > 0 && count == WATCH_BATCH;
         rounds--) {
        count = watcher_ready((int)self->base.socket, ready);
        for (size_t i = 0; i < count; i++) {
            if (ready[i])
                tcp_conn_serve(ready[i]);
            else
                accept_callers(self);
        }
    }
}

static void free_gone(stream *self)
{
    for (tcp_conn *conn = self->conns, *next; conn && self->gone; conn = next) {
        next = conn->next;
        if (conn->phase == STREAM_GONE)
            tcp_conn_free(conn);
    }
}

static void stream_poll(transport *base, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    stream *self = (stream *)base;
    if (!self->polled && self->conns) /* a dial, which had no clock */
        self->conns->since_ms = now_ms;
    self->polled = true;
    self->now_ms = now_ms;
    self->handlers = handlers;
    self->user = user;
    serve_ready(self);
    if (now_ms - self->tended_ms >= TEND_MS) {
        self->tended_ms = now_ms;
        set_paused(self, false);
        for (tcp_conn *conn = self->conns; conn; conn = conn->next)
            tcp_conn_tend(conn);
    }
    free_gone(self);
    char text[ABANDONED_TEXT_SIZE];
    if (handlers->abandoned && abandoned_report(&self->abandoned, now_ms, text))
        handlers->abandoned(user, text, self->abandoned.last_address);
}

static void stream_flush(transport *base)
{
    for (tcp_conn *conn = ((stream *)base)->conns; conn; conn = conn->next)
        tcp_conn_flush(conn);
}

static bool stream_closing(const transport *base)
{
    const stream *self = (const stream *)base;
    for (const tcp_conn *conn = self->conns; conn; conn = conn->next)
        if (conn->phase == STREAM_PARTING && conn->closed_by_us &&
            self->now_ms - conn->since_ms < LINK_CLOSING_MS)
            return true;
    return false;
}

static bool stream_idle(const transport *base)
{
    const stream *self = (const stream *)base;
    return !self->conns && !self->paused && !self->abandoned.count;
}

static void stream_destroy(transport *base)
{
    stream *self = (stream *)base;
    for (tcp_conn *conn = self->conns, *next; conn; conn = next) {
        next = conn->next;
        link_close(&conn->base, LINK_LOST);
        tcp_conn_serve(conn); /* with nothing left unread, closing does not reset it */
        tcp_conn_free(conn);
    }
    socket_close(self->listener);
    socket_close((int)base->socket);
    free(self);
}

/* NULL leaves the cause in os_last_error(). */
static stream *create(const framing *kind, size_t limit)
{
    int watcher = watcher_open();
    stream *self = watcher < 0 ? NULL : calloc(1, sizeof *self);
    if (!self) {
        socket_close(watcher);
        return NULL;
    }
    *self = (stream){.base = {.ops = &self->ops, .socket = watcher},
                     .ops = {.name = kind->name,
                             .poll = stream_poll,
                             .flush = stream_flush,
                             .closing = stream_closing,
                             .idle = stream_idle,
                             .destroy = stream_destroy},
                     .kind = kind,
                     .listener = -1,
                     .limit = limit};
    tcp_conn_offer(&self->ops);
    return self;
}

transport *tcp_listen(const framing *kind, const char *address, size_t connections, pt_error *error)
{
    endpoint bound;
    if (!endpoint_resolve(address, &bound, error))
        return NULL;
    stream *self = create(kind, connections);
    if (self && (self->listener = socket_listen(&bound)) >= 0 &&
        watcher_add((int)self->base.socket, self->listener, WATCH_READ, NULL)) {
        endpoint_format(&bound, self->base.address);
        return &self->base;
    }
    error_set(error, "cannot listen on %s://%s: %s", kind->name, endpoint_bare(address),
              os_last_error());
    transport_destroy((transport *)self);
    return NULL;
}

link_conn *tcp_dial(const framing *kind, const char *address, pt_error *error)
{
    endpoint server;
    if (!endpoint_resolve(address, &server, error))
        return NULL;
    stream *self = create(kind, 1);
    int socket = self ? socket_connect(&server) : -1;
    tcp_conn *conn =
        socket < 0 ? NULL : tcp_conn_begin(self, socket, &server, endpoint_bare(address));
    if (conn)
        return &conn->base;
    error_set(error, "cannot connect: %s", os_last_error());
    transport_destroy((transport *)self);
    return NULL;
}
