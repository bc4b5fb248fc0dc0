/* The players' side of the gateway: its port, and the ENet hosts on it. */
#include "gateway/proxy/peer_count.h"
#include "gateway/proxy/tunnel.h"

static void release(front_host *front)
{
    half_open_destroy(front->half_open);
    activity_destroy(front->heard);
    intercept_remove(&front->filter.hook);
    intercept_remove(&front->slots);
    peer_count_show_all(front->host);
}

static bool adopt(void *user, ENetHost *host)
{
    forwarder *self = user;
    front_host *added = &self->fronts[self->front_count];
    *added = (front_host){.host = host};
    if (peer_count_manage(&added->slots, host) && filter_front_host(&added->filter, self, host))
        added->heard = activity_watch(host);
    if (added->heard)
        added->half_open = half_open_watch(host, added->heard, &self->abandoned, false);
    if (!added->half_open || !self->config.handlers->listening(self->config.user, host)) {
        release(added);
        return false;
    }
    self->front_count++;
    return true;
}

bool front_open(forwarder *self, pt_error *error)
{
    self->listener = listener_open(&(listener_config){.address = self->config.listen,
                                                      .peers = self->config.players,
                                                      .channels = self->config.channels,
                                                      .adopt = adopt,
                                                      .user = self},
                                   error);
    return self->listener != NULL;
}

void front_close(forwarder *self)
{
    for (size_t i = 0; i < self->front_count; i++)
        release(&self->fronts[i]);
    listener_close(self->listener);
}

void front_service(forwarder *self)
{
    listener_poll(self->listener);
    for (size_t i = 0; i < self->front_count; i++)
        host_pump(self->fronts[i].host, tunnel_on_front_event, self);
}

void front_flush(const forwarder *self)
{
    for (size_t i = 0; i < self->front_count; i++)
        enet_host_flush(self->fronts[i].host);
}

/* A game may stall just after it dials, and would never learn that it had been given up. So a few
 * callers are waited for as a stock ENet server would. */
static uint32_t pending_timeout_ms(const front_host *front)
{
    enum { FEW_CALLERS = 16 };
    bool few = half_open_count(front->half_open) <= FEW_CALLERS;
    return few ? LINK_TIMEOUT_MS : LINK_PENDING_TIMEOUT_MS;
}

size_t front_tick(forwarder *self)
{
    size_t slots = 0;
    for (front_host *each = self->fronts; each < self->fronts + self->front_count; each++) {
        half_open_expire(each->half_open, pending_timeout_ms(each));
        peer_count_hide_unused(each->host);
        slots += each->host->peerCount;
    }
    abandoned_report(&self->abandoned, self->now_ms, self->config.handlers->abandoned,
                     self->config.user);
    return slots;
}
