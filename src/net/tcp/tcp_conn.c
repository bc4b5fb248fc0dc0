#include "net/tcp/tcp_conn.h"

#include <math.h>
#include <stdlib.h>
#include <utlist.h>

#include "base/text.h"
#include "base/util.h"

enum {
    TRAFFIC_MS = 1000,
    READ_SIZE = 16384,
    READS_PER_POLL = 16,  /* more than the kernel holds, so one poll ends a stall */
    SETTLING_WRITES = 16, /* the kernel's deviation starts as a guess */
    MAX_UNREAD =
        SEND_QUEUE_MAX_BYTES + 2 * SEND_QUEUE_MAX_LATEST /* only unread pongs can pass this */
};

static stream *owner_of(const tcp_conn *conn)
{
    return (stream *)conn->base.via;
}

static void enter(tcp_conn *conn, stream_phase phase, uint64_t limit_ms)
{
    conn->phase = phase;
    conn->since_ms = owner_of(conn)->now_ms;
    conn->limit_ms = limit_ms;
}

void tcp_conn_drop(tcp_conn *conn)
{
    stream *owner = owner_of(conn);
    if (conn->phase == STREAM_GONE)
        return;
    conn->phase = STREAM_GONE;
    watcher_drop((int)owner->base.socket, conn->out.socket);
    owner->live--;
    owner->gone++;
}

void tcp_conn_abandon(tcp_conn *conn)
{
    abandoned_calls *tally = &owner_of(conn)->abandoned;
    tally->count++;
    text_copy(tally->last_address, sizeof tally->last_address, conn->base.address);
    tcp_conn_drop(conn);
}

void tcp_conn_free(tcp_conn *conn)
{
    stream *owner = owner_of(conn);
    tcp_conn_drop(conn);
    DL_DELETE(owner->conns, conn);
    owner->gone--;
    owner->kind->release(&conn->frames);
    send_queue_release(&conn->out);
    free(conn);
}

/* The other end has finished, failed or gone silent. */
static void lose(tcp_conn *conn, uint32_t code)
{
    const stream *owner = owner_of(conn);
    bool known = conn->phase == STREAM_OPEN || conn->frames.dialled;
    if (conn->phase >= STREAM_PARTING)
        return;
    enter(conn, STREAM_PARTING, LINK_CLOSING_MS);
    if (known)
        owner->handlers->closed(owner->user, &conn->base, code);
}

static void cut_off(tcp_conn *conn)
{
    lose(conn, LINK_LOST);
    tcp_conn_drop(conn);
}

/* A parting connection reads on until the other end closes: closing with bytes unread would reset
 * it, and could take our last messages along. */
static void after_writing(tcp_conn *conn)
{
    bool more = conn->out.bytes.size > 0;
    if (more != conn->awaits_room)
        watcher_change((int)conn->base.via->socket, conn->out.socket,
                       more ? WATCH_READ | WATCH_WRITE : WATCH_READ, conn);
    conn->awaits_room = more;
    if (conn->phase == STREAM_PARTING && !more && !conn->half_closed) {
        socket_end_writing(conn->out.socket);
        conn->half_closed = true;
    }
}

static void write_out(tcp_conn *conn)
{
    if (conn->phase == STREAM_GONE)
        return;
    send_queue_write(&conn->out);
    after_writing(conn);
}

void tcp_conn_flush(tcp_conn *conn)
{
    if (conn->phase != STREAM_OPEN)
        return;
    send_queue_flush(&conn->out);
    after_writing(conn);
}

static void on_opened(void *user)
{
    tcp_conn *conn = user;
    const stream *owner = owner_of(conn);
    enter(conn, STREAM_OPEN, MAX(conn->limit_ms, LINK_TIMEOUT_MS));
    conn->base.loopback &= !conn->frames.second_hand;
    conn->traffic.since_ms = owner->now_ms;
    owner->handlers->opened(owner->user, &conn->base);
}

static void on_received(void *user, const uint8_t *data, size_t size)
{
    tcp_conn *conn = user;
    const stream *owner = owner_of(conn);
    if (conn->phase == STREAM_OPEN)
        owner->handlers->received(owner->user, &conn->base, data, size);
}

static void take(tcp_conn *conn, const uint8_t *data, size_t size)
{
    conn->read += size;
    if (conn->phase == STREAM_OPEN)
        conn->since_ms = owner_of(conn)->now_ms;
    if (conn->phase < STREAM_PARTING)
        owner_of(conn)->kind->take(&conn->frames, data, size);
    if (conn->frames.ended)
        lose(conn, conn->frames.code);
}

void tcp_conn_serve(tcp_conn *conn)
{
    uint8_t space[READ_SIZE];
    long count = READ_SIZE;
    for (int i = 0; i < READS_PER_POLL && count == READ_SIZE && conn->phase != STREAM_GONE; i++) {
        count = socket_read(conn->out.socket, space, sizeof space);
        if (count > 0)
            take(conn, space, (size_t)count);
    }
    write_out(conn);
    if (count == SOCKET_FAILED || conn->out.bytes.failed || conn->out.bytes.size > MAX_UNREAD)
        cut_off(conn);
}

void tcp_conn_tend(tcp_conn *conn)
{
    uint64_t now_ms = owner_of(conn)->now_ms;
    double seconds = (double)(now_ms - conn->traffic.since_ms) / 1000;
    if (conn->phase == STREAM_OPEN && now_ms >= conn->traffic.since_ms + TRAFFIC_MS) {
        conn->traffic.in_per_s = round((double)(conn->read - conn->traffic.read) / seconds);
        conn->traffic.out_per_s =
            round((double)(conn->out.written - conn->traffic.written) / seconds);
        conn->traffic.read = conn->read;
        conn->traffic.written = conn->out.written;
        conn->traffic.since_ms = now_ms;
    }
    bool overdue = now_ms >= conn->since_ms + conn->limit_ms;
    if (overdue && conn->phase == STREAM_GREETING && !conn->frames.dialled)
        tcp_conn_abandon(conn);
    else if (overdue || conn->out.bytes.failed)
        cut_off(conn);
}

tcp_conn *tcp_conn_begin(stream *owner, int socket, const endpoint *other, const char *dialled)
{
    tcp_conn *conn = calloc(1, sizeof *conn);
    if (!conn) {
        socket_close(socket);
        return NULL;
    }
    conn->base = (link_conn){.via = &owner->base, .loopback = endpoint_is_loopback(other)};
    endpoint_format(other, conn->base.address);
    conn->frames = (framer){.out = &conn->out.bytes,
                            .dialled = dialled != NULL,
                            .user = conn,
                            .opened = on_opened,
                            .received = on_received};
    conn->out = (send_queue){.kind = owner->kind, .frames = &conn->frames, .socket = socket};
    conn->traffic.in_per_s = conn->traffic.out_per_s = PT_UNKNOWN;
    enter(conn, STREAM_GREETING,
          dialled ? LINK_TIMEOUT_MS
                  : MAX(link_pending_timeout_ms(owner->handlers), LINK_PENDING_TIMEOUT_MS));
    DL_APPEND(owner->conns, conn);
    owner->live++;
    if (!owner->kind->start(&conn->frames, dialled) ||
        !watcher_add((int)owner->base.socket, socket, WATCH_READ, conn)) {
        tcp_conn_drop(conn);
        return NULL;
    }
    after_writing(conn);
    return conn;
}

static bool conn_send(link_conn *base, delivery how, const void *data, size_t size)
{
    tcp_conn *conn = (tcp_conn *)base;
    return conn->phase == STREAM_OPEN && send_queue_add(&conn->out, how, data, size);
}

static void conn_close(link_conn *base, uint32_t code)
{
    tcp_conn *conn = (tcp_conn *)base;
    if (conn->phase == STREAM_GREETING)
        tcp_conn_drop(conn);
    if (conn->phase != STREAM_OPEN)
        return;
    enter(conn, STREAM_PARTING, LINK_LINGER_MS);
    conn->closed_by_us = true;
    owner_of(conn)->kind->finish(&conn->frames, code);
    write_out(conn);
}

static size_t conn_backlog(const link_conn *base)
{
    return send_queue_backlog(&((const tcp_conn *)base)->out);
}

/* Loss stays unknown: the kernel counts its own resends, but not the other end's. */
static pt_link conn_figures(const link_conn *base)
{
    const tcp_conn *conn = (const tcp_conn *)base;
    pt_link link = pt_link_unknown();
    if (conn->phase != STREAM_OPEN)
        return link;
    socket_round_trip(conn->out.socket, &link.rtt_ms, &link.jitter_ms);
    if (conn->out.writes < SETTLING_WRITES)
        link.jitter_ms = PT_UNKNOWN;
    link.in_bytes_per_s = conn->traffic.in_per_s;
    link.out_bytes_per_s = conn->traffic.out_per_s;
    return link;
}

static uint64_t conn_silence(const link_conn *base)
{
    const tcp_conn *conn = (const tcp_conn *)base;
    return conn->phase == STREAM_OPEN ? owner_of(conn)->now_ms - conn->since_ms : UINT64_MAX;
}

/* Trouble added above TCP would show in none of the kernel's figures, so there is none. */
static bool conn_impair(link_conn *base, const pt_conditions *conditions)
{
    (void)base;
    return !conditions->latency_ms && !conditions->jitter_ms && conditions->loss_pct <= 0;
}

static void conn_outwait(link_conn *base, uint32_t silence_ms)
{
    tcp_conn *conn = (tcp_conn *)base;
    if (conn->phase < STREAM_PARTING)
        conn->limit_ms = (uint64_t)silence_ms + LINK_TIMEOUT_MS;
}

void tcp_conn_offer(transport_ops *ops)
{
    ops->send = conn_send;
    ops->close = conn_close;
    ops->backlog = conn_backlog;
    ops->figures = conn_figures;
    ops->silence = conn_silence;
    ops->impair = conn_impair;
    ops->outwait = conn_outwait;
}
