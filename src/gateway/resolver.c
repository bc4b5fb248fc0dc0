#include "gateway/resolver.h"

#include "base/util.h"
#include "os/os.h"

enum { REFRESH_MS = 5000, RETRY_MS = 1000, FIRST_WAIT_MS = 300 };

static bool take_address(resolver *self, ENetAddress found, pt_error *error)
{
    found = address_from_here(found);
    bool covered = self->listen.host == ENET_HOST_ANY ? address_is_loopback(&found)
                                                      : self->listen.host == found.host;
    if (covered && found.port == self->listen.port)
        return fail(error,
                    "--upstream is the gateway's own address; move the server to another port");
    self->address = found;
    return true;
}

static void start_lookup(resolver *self, uint64_t now_ms, const ENetAddress *preferred)
{
    self->running = dns_start_preferring(self->text, preferred, &self->error);
    if (self->running)
        return;
    self->failing = true;
    self->finished_ms = now_ms;
}

/* False if the name was found, but is of no use. */
static bool finish_lookup(resolver *self, uint64_t now_ms)
{
    char numbers[ADDRESS_SIZE];
    ENetAddress address;
    bool found = dns_result(self->running, numbers, &self->error) &&
                 address_resolve(numbers, &address, &self->error);
    self->failing = !found || !take_address(self, address, &self->error);
    self->finished_ms = now_ms;
    resolver_close(self);
    return !found || !self->failing;
}

bool resolver_open(resolver *self, const char *text, const ENetAddress *listen, pt_error *error)
{
    char host[HOST_SIZE];
    ENetAddress address;
    *self = (resolver){.text = text, .is_named = address_is_named(text), .listen = *listen};
    if (!address_split(text, host, &address.port, error) ||
        (!self->is_named && !address_resolve(text, &address, error)))
        return fail_in(error, "--upstream: ");
    if (address.port == 0)
        return fail(error, "--upstream needs the server's port, not 0");
    if (!self->is_named)
        return take_address(self, address, error);
    uint64_t began_ms = pt_now_ms();
    start_lookup(self, began_ms, NULL);
    while (self->running && !dns_done(self->running) && pt_now_ms() - began_ms < FIRST_WAIT_MS)
        os_sleep_ms(1);
    if (self->running && dns_done(self->running) && !finish_lookup(self, pt_now_ms()))
        return fail(error, "%s", self->error.text);
    return true;
}

void resolver_close(resolver *self)
{
    dns_release(self->running);
    self->running = NULL;
}

void resolver_update(resolver *self, uint64_t now_ms, bool server_down)
{
    if (self->running) {
        if (dns_done(self->running))
            finish_lookup(self, now_ms);
        return;
    }
    bool urgent = server_down || self->failing;
    if (self->is_named && now_ms - self->finished_ms >= (urgent ? RETRY_MS : REFRESH_MS))
        start_lookup(self, now_ms, server_down ? NULL : &self->address);
}
