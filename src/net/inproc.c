#include "net/inproc.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

typedef struct queued_message {
    struct queued_message *prev, *next;
    size_t size;
    uint8_t data[];
} queued_message;

typedef struct pipe_end {
    transport base;
    link_conn conn;
    struct pipe_end *other; /* NULL once that is destroyed */
    bool announced, open;
    bool other_closed;
    uint32_t close_code; /* the other end's */
    queued_message *inbox;
    size_t inbox_bytes;
} pipe_end;

static void pipe_poll(transport *base, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    pipe_end *self = (pipe_end *)base;
    (void)now_ms;
    if (self->open && !self->announced) {
        self->announced = true;
        handlers->opened(user, &self->conn);
    }
    queued_message *arrived = self->inbox;
    self->inbox = NULL;
    self->inbox_bytes = 0;
    for (queued_message *next; arrived; arrived = next) {
        next = arrived->next;
        if (self->open)
            handlers->received(user, &self->conn, arrived->data, arrived->size);
        free(arrived);
    }
    if (self->open && self->other_closed && !self->inbox) {
        self->open = false;
        handlers->closed(user, &self->conn, self->close_code);
    }
}

static void pipe_close(link_conn *conn, uint32_t code)
{
    pipe_end *self = (pipe_end *)conn->via;
    if (self->open && self->other) {
        self->other->other_closed = true;
        self->other->close_code = code;
    }
    self->open = false;
}

static void pipe_destroy(transport *base)
{
    pipe_end *self = (pipe_end *)base;
    pipe_close(&self->conn, LINK_LOST);
    if (self->other)
        self->other->other = NULL;
    for (queued_message *each = self->inbox, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(self);
}

static bool pipe_send(link_conn *conn, delivery how, const void *data, size_t size)
{
    pipe_end *self = (pipe_end *)conn->via;
    if (!self->open || size > (how == DELIVER_RELIABLE ? LINK_MAX_RELIABLE : LINK_MAX_LATEST))
        return false;
    if (!self->other) /* the next poll reports the close */
        return true;
    queued_message *sent = malloc(sizeof *sent + size);
    if (!sent)
        return false;
    sent->size = size;
    memcpy(sent->data, data, size);
    DL_APPEND(self->other->inbox, sent);
    self->other->inbox_bytes += size;
    return true;
}

static size_t pipe_backlog(const link_conn *conn)
{
    const pipe_end *other = ((const pipe_end *)conn->via)->other;
    return other ? other->inbox_bytes : 0;
}

static void pipe_init(pipe_end *self, pipe_end *other)
{
    static const transport_ops ops = {.name = "local",
                                      .poll = pipe_poll,
                                      .destroy = pipe_destroy,
                                      .send = pipe_send,
                                      .close = pipe_close,
                                      .backlog = pipe_backlog};
    *self = (pipe_end){.base = {.ops = &ops, .source.socket = -1, .address = "local"},
                       .conn = {.via = &self->base, .address = "local", .loopback = true},
                       .other = other,
                       .open = true};
}

link_conn *inproc_pair(transport **listener)
{
    pipe_end *dialling = malloc(sizeof *dialling);
    pipe_end *listening = malloc(sizeof *listening);
    if (!dialling || !listening) {
        free(dialling);
        free(listening);
        return NULL;
    }
    pipe_init(dialling, listening);
    pipe_init(listening, dialling);
    *listener = &listening->base;
    return &dialling->conn;
}
