#include "net/dns.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/util.h"
#include "os/workqueue.h"

struct dns_lookup {
    workqueue queue; /* its own, so that a lookup that hangs delays no other */
    char text[HOST_SIZE + sizeof "tcp://:65535"];
    uint32_t preferred_ip;
    bool found;
    socket_address address;
    pt_error error;
};

static void resolve(void *data)
{
    dns_lookup *self = data;
    if (address_has_scheme(self->text, "tcp")) {
        self->found = address_resolve_tcp(self->text, &self->address, &self->error);
        return;
    }
    ENetAddress enet = {0};
    self->found = address_resolve_preferring(self->text, self->preferred_ip, &enet, &self->error);
    self->address = address_from_enet(&enet);
}

dns_lookup *dns_start(const char *text, uint32_t preferred_ip, pt_error *error)
{
    dns_lookup *self = calloc(1, sizeof *self);
    if (!self) {
        fail_memory(error);
        return NULL;
    }
    self->preferred_ip = preferred_ip;
    text_copy(self->text, sizeof self->text, text);
    if (workqueue_submit(&self->queue, resolve, self, error))
        return self;
    error_prefix(error, "cannot look up %s: ", text);
    workqueue_close(&self->queue);
    free(self);
    return NULL;
}

bool dns_done(const dns_lookup *self)
{
    return !workqueue_is_busy(&self->queue);
}

bool dns_result(const dns_lookup *self, socket_address *out, pt_error *error)
{
    if (!self->found)
        return fail(error, "%s", self->error.text);
    *out = self->address;
    return true;
}

/* The job is never collected, so the queue's thread frees it, and with it the queue's struct. */
void dns_release(dns_lookup *self)
{
    if (self)
        workqueue_abandon(&self->queue, free);
}
