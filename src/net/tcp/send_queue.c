#include "net/tcp/send_queue.h"

#include <string.h>

#include "base/util.h"
#include "os/socket.h"

enum { KEPT_CAPACITY = 65536 };

static uint64_t end_position(const send_queue *self)
{
    return self->written + self->bytes.size;
}

static bool add_latest(send_queue *self, const void *data, size_t size)
{
    if (self->latest.failed)
        buffer_free(&self->latest);
    if (self->latest_is_stale)
        buffer_truncate(&self->latest, 0);
    self->latest_is_stale = false;
    if (size > LINK_MAX_LATEST || self->latest.size + size > SEND_QUEUE_MAX_LATEST)
        return false;
    buffer_append(&self->latest, &(uint16_t){(uint16_t)size}, sizeof(uint16_t));
    buffer_append(&self->latest, data, size);
    return !self->latest.failed;
}

bool send_queue_add(send_queue *self, delivery how, const void *data, size_t size)
{
    if (size == 0)
        return true;
    if (how == DELIVER_LATEST)
        return add_latest(self, data, size);
    if (size > LINK_MAX_RELIABLE || self->bytes.size + size > SEND_QUEUE_MAX_BYTES)
        return false;
    self->reliable_bytes = send_queue_backlog(self) + size;
    self->kind->put(self->frames, data, size);
    self->reliable_end = end_position(self);
    return !self->bytes.failed;
}

void send_queue_write(send_queue *self)
{
    buffer *bytes = &self->bytes;
    if (bytes->size == 0 || bytes->failed)
        return;
    long count =
        self->broken ? SOCKET_FAILED : socket_write(self->socket, bytes->data, bytes->size);
    if (count == SOCKET_WOULD_BLOCK)
        return;
    self->broken = count == SOCKET_FAILED;
    size_t taken = self->broken ? bytes->size : (size_t)count;
    self->written += taken;
    self->writes++;
    memmove(bytes->data, bytes->data + taken, bytes->size - taken);
    buffer_truncate(bytes, bytes->size - taken);
    if (bytes->size == 0 && bytes->capacity > KEPT_CAPACITY)
        buffer_free(bytes);
}

/* Asks the kernel only when the answer could change. */
static bool is_sent(send_queue *self, uint64_t position, size_t slack)
{
    if (position > self->sent + slack) {
        size_t unsent = socket_unsent(self->socket);
        self->sent = self->written - MIN(unsent, self->written);
    }
    return position <= self->sent + slack;
}

static void commit_latest(send_queue *self)
{
    uint16_t size;
    for (size_t at = 0; at < self->latest.size; at += sizeof size + size) {
        memcpy(&size, self->latest.data + at, sizeof size);
        self->kind->put(self->frames, self->latest.data + at + sizeof size, size);
    }
    buffer_truncate(&self->latest, 0);
    self->latest_end = end_position(self);
}

void send_queue_flush(send_queue *self)
{
    if (self->latest.size && !self->latest.failed &&
        is_sent(self, self->latest_end, SEND_QUEUE_SLACK))
        commit_latest(self);
    self->latest_is_stale = true;
    send_queue_write(self);
    is_sent(self, self->reliable_end, 0);
}

size_t send_queue_backlog(const send_queue *self)
{
    if (self->reliable_end <= self->sent)
        return 0;
    return (size_t)MIN(self->reliable_bytes, self->reliable_end - self->sent);
}
