#include "gateway/resolver.h"

#include "base/util.h"
#include "os/clock.h"

enum { REFRESH_MS = 5000, RETRY_MS = 1000, FIRST_WAIT_MS = 300 };

static bool set_address(resolver *self, ENetAddress found, pt_error *error)
{
    found = address_from_here(found);
    bool same_ip = self->listen.host == ENET_HOST_ANY ? address_is_loopback(&found)
                                                      : self->listen.host == found.host;
    if (same_ip && found.port == self->listen.port)
        return fail(error,
                    "--upstream is the gateway's own address; move the server to another port");
    self->address = found;
    return true;
}

static void start_lookup(resolver *self, uint64_t now_ms, uint32_t preferred_ip)
{
    self->lookup = dns_start(self->text, preferred_ip, &self->error);
    if (self->lookup)
        return;
    self->failing = true;
    self->finished_ms = now_ms;
}

/* False if the name resolved to the gateway's own address. */
static bool finish_lookup(resolver *self, uint64_t now_ms)
{
    socket_address address;
    bool found = dns_result(self->lookup, &address, &self->error);
    self->failing = !found || !set_address(self, address_to_enet(&address), &self->error);
    self->finished_ms = now_ms;
    resolver_close(self);
    return !found || !self->failing;
}

bool resolver_open(resolver *self, const char *text, const ENetAddress *listen, pt_error *error)
{
    address_parts parts;
    ENetAddress address;
    *self = (resolver){.text = text, .is_named = address_is_named(text), .listen = *listen};
    if (!address_parse(text, ADDRESS_PLAIN, &parts, error))
        return fail_in(error, "--upstream: ");
    if (!self->is_named && !address_resolve(text, &address, error))
        return fail_in(error, "--upstream: ");
    if (parts.port == 0)
        return fail(error, "--upstream needs the server's port, not 0");
    if (!self->is_named)
        return set_address(self, address, error);
    uint64_t began_ms = pt_now_ms();
    start_lookup(self, began_ms, 0);
    while (self->lookup && !dns_done(self->lookup) && pt_now_ms() - began_ms < FIRST_WAIT_MS)
        os_sleep_ms(1);
    if (self->lookup && dns_done(self->lookup) && !finish_lookup(self, pt_now_ms()))
        return fail(error, "%s", self->error.text);
    return true;
}

void resolver_close(resolver *self)
{
    dns_release(self->lookup);
    self->lookup = NULL;
}

void resolver_update(resolver *self, uint64_t now_ms, bool server_down)
{
    if (self->lookup) {
        if (dns_done(self->lookup))
            finish_lookup(self, now_ms);
        return;
    }
    bool urgent = server_down || self->failing;
    if (self->is_named && now_ms - self->finished_ms >= (urgent ? RETRY_MS : REFRESH_MS))
        start_lookup(self, now_ms, server_down ? 0 : self->address.host);
}
