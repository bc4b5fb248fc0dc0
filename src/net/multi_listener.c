#include "net/multi_listener.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "os/os.h"
#include "os/socket.h"

typedef struct merged_part {
    transport *via;
    bool awake; /* it needs polling even when nothing has arrived */
} merged_part;

typedef struct merged {
    transport base;
    merged_part parts[MULTI_LISTENER_MAX_PARTS];
    size_t count;
} merged;

static void merged_poll(transport *base, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    merged *self = (merged *)base;
    void *ready[WATCH_BATCH];
    for (size_t i = watcher_ready((int)base->socket, ready); i-- > 0;)
        ((merged_part *)ready[i])->awake = true;
    for (merged_part *part = self->parts; part < self->parts + self->count; part++) {
        if (!part->awake)
            continue;
        transport_poll(part->via, now_ms, handlers, user);
        part->awake = !part->via->ops->idle || !part->via->ops->idle(part->via);
    }
}

static void merged_flush(transport *base)
{
    merged *self = (merged *)base;
    for (size_t i = 0; i < self->count; i++)
        if (self->parts[i].awake)
            transport_flush(self->parts[i].via);
}

static bool merged_closing(const transport *base)
{
    const merged *self = (const merged *)base;
    for (size_t i = 0; i < self->count; i++)
        if (transport_closing(self->parts[i].via))
            return true;
    return false;
}

static void merged_destroy(transport *base)
{
    merged *self = (merged *)base;
    for (size_t i = 0; i < self->count; i++)
        transport_destroy(self->parts[i].via);
    socket_close((int)base->socket);
    free(self);
}

static const transport_ops ops = {.name = "merged",
                                  .poll = merged_poll,
                                  .flush = merged_flush,
                                  .closing = merged_closing,
                                  .destroy = merged_destroy};

static bool watch_parts(merged *self, transport *const *parts, size_t count)
{
    int watcher = watcher_open();
    bool ok = watcher >= 0;
    *self = (merged){.base = *parts[0], .count = count};
    self->base.ops = &ops;
    self->base.socket = watcher;
    for (size_t i = 0; ok && i < count; i++) {
        self->parts[i] = (merged_part){parts[i], true};
        ok = watcher_add(watcher, (int)parts[i]->socket, WATCH_READ, &self->parts[i]);
    }
    if (!ok)
        socket_close(watcher);
    return ok;
}

transport *multi_listener_create(transport *const *parts, size_t count, pt_error *error)
{
    if (count == 1)
        return parts[0];
    merged *self = malloc(sizeof *self);
    if (self && watch_parts(self, parts, count))
        return &self->base;
    error_set(error, "cannot watch the listening sockets: %s", os_last_error());
    for (size_t i = 0; i < count; i++)
        transport_destroy(parts[i]);
    free(self);
    return NULL;
}

const transport *multi_listener_find(const transport *whole, const char *name)
{
    const merged *self = (const merged *)whole;
    if (whole->ops != &ops)
        return strcmp(whole->ops->name, name) == 0 ? whole : NULL;
    for (size_t i = 0; i < self->count; i++)
        if (strcmp(self->parts[i].via->ops->name, name) == 0)
            return self->parts[i].via;
    return NULL;
}
