#include "net/enet/udp_transport.h"

#include <stdlib.h>

#include "base/util.h"
#include "net/enet/host.h"
#include "net/enet/listener.h"
#include "net/enet/udp_conn.h"

typedef struct udp {
    transport base;
    transport_ops ops;
    listener *listener; /* NULL if it dialled */
    bool dialled, measured;
    abandoned_conns abandoned;
    size_t count;
    udp_host hosts[];
} udp;

static void udp_poll(transport *base, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    udp *self = (udp *)base;
    if (self->listener)
        listener_poll(self->listener);
    for (size_t i = 0; i < self->count; i++)
        udp_host_poll(&self->hosts[i], now_ms, handlers, user);
    abandoned_report(&self->abandoned, now_ms, handlers->abandoned, user);
}

static void udp_flush(transport *base)
{
    const udp *self = (udp *)base;
    for (size_t i = 0; i < self->count; i++)
        enet_host_flush(self->hosts[i].host);
}

static bool udp_closing(const transport *base)
{
    const udp *self = (const udp *)base;
    for (size_t i = 0; i < self->count; i++)
        if (udp_host_closing(&self->hosts[i]))
            return true;
    return false;
}

static bool udp_idle(const transport *base)
{
    const udp *self = (const udp *)base;
    for (size_t i = 0; i < self->count; i++)
        if (self->hosts[i].lingering || !host_is_empty(self->hosts[i].host))
            return false;
    return self->abandoned.count == 0;
}

static void udp_destroy(transport *base)
{
    udp *self = (udp *)base;
    for (size_t i = 0; i < self->count; i++)
        udp_host_stop(&self->hosts[i]);
    if (self->listener)
        listener_close(self->listener);
    else if (self->count)
        host_destroy(self->hosts[0].host);
    free(self);
}

static udp *create(bool dialled, bool measured)
{
    size_t max_hosts = dialled ? 1 : LISTENER_MAX_HOSTS;
    udp *self = calloc(1, sizeof *self + max_hosts * sizeof(udp_host));
    if (!self)
        return NULL;
    self->dialled = dialled;
    self->measured = measured;
    self->base.ops = &self->ops;
    self->ops = (transport_ops){.name = "udp",
                                .poll = udp_poll,
                                .flush = udp_flush,
                                .closing = udp_closing,
                                .idle = udp_idle,
                                .destroy = udp_destroy};
    udp_conn_set_ops(&self->ops);
    return self;
}

static bool add_host(void *user, ENetHost *host)
{
    udp *self = user;
    udp_host *added = &self->hosts[self->count];
    *added = (udp_host){
        .via = &self->base, .dialled = self->dialled, .measured = self->measured, .host = host};
    if (!udp_host_start(added, &self->abandoned))
        return false;
    self->count++;
    return true;
}

transport *udp_listen(const char *address, size_t connections, bool measured, pt_error *error)
{
    listener_config config = {.peers = MIN(connections, UDP_MAX_CONNECTIONS),
                              .channels = UDP_CHANNELS,
                              .on_host = add_host};
    if (!address_resolve(address, &config.address, error))
        return NULL;
    udp *self = config.user = create(false, measured);
    if (!self) {
        fail_memory(error);
        return NULL;
    }
    self->listener = listener_open(&config, error);
    if (!self->listener) {
        free(self);
        return NULL;
    }
    ENetAddress bound = listener_address(self->listener);
    address_format(&bound, self->base.address);
    self->base.source = listener_source(self->listener);
    return &self->base;
}

link_conn *udp_dial(const char *address, pt_error *error)
{
    ENetAddress server;
    if (!address_resolve(address, &server, error))
        return NULL;
    server = address_from_here(server);
    ENetHost *host = host_for_dialling(&server, UDP_CHANNELS, error);
    if (!host)
        return NULL;
    udp *self = create(true, false);
    ENetPeer *peer = host_connect(host, &server, UDP_CHANNELS, 0);
    if (!self || !peer || !add_host(self, host)) {
        free(self);
        host_destroy(host);
        fail_memory(error);
        return NULL;
    }
    address_format(&host->address, self->base.address);
    self->base.source.socket = host->socket;
    return udp_conn_start(&self->hosts[0], peer);
}
