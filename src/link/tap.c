#include "link/tap.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/os.h"
#include "link/datagram.h"

/* `intercept` has no user pointer, so the host has to be looked up. Hosts may live on different
 * threads; the lock is held for a few instructions, and a thread's last answer spares it that. */
static tap *taps;
static atomic_flag taps_lock = ATOMIC_FLAG_INIT;
static atomic_uint removals;
static _Thread_local struct {
    const ENetHost *host;
    tap *found;
    unsigned removals;
} last;

static void lock(void)
{
    while (atomic_flag_test_and_set(&taps_lock))
        os_sleep_ms(0);
}

static tap *find(const ENetHost *host)
{
    if (last.found && last.host == host && last.removals == removals)
        return last.found;
    lock();
    last.host = host;
    last.removals = removals;
    for (last.found = taps; last.found && last.found->host != host;)
        last.found = last.found->next;
    atomic_flag_clear(&taps_lock);
    return last.found;
}

static int ENET_CALLBACK intercept(ENetHost *host, ENetEvent *event)
{
    tap *self = find(host);
    if (!self)
        return 0;
    if (!impairer_filter(self->impairer))
        return 1;
    int verdict = self->chained ? self->chained(host, event) : 0;
    const ENetPeer *sender = verdict == 0 ? datagram_sender(host) : NULL;
    if (sender)
        meter_observe(self->meter, sender);
    return verdict;
}

static void destroy(tap *self)
{
    meter_destroy(self->meter);
    impairer_destroy(self->impairer);
    free(self);
}

tap *tap_install(ENetHost *host)
{
    tap *self = host->intercept == intercept ? NULL : malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (tap){.host = host,
                  .meter = meter_create(host),
                  .impairer = impairer_create(host, host->randomSeed),
                  .chained = host->intercept};
    if (!self->meter || !self->impairer) {
        destroy(self);
        return NULL;
    }
    lock();
    self->next = taps;
    taps = self;
    atomic_flag_clear(&taps_lock);
    host->intercept = intercept;
    return self;
}

void tap_remove(tap *self)
{
    if (!self)
        return;
    if (self->host->intercept == intercept)
        self->host->intercept = self->chained;
    lock();
    tap **link = &taps;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    removals++;
    atomic_flag_clear(&taps_lock);
    destroy(self);
}

bool tap_update(tap *self, uint64_t now_ms)
{
    impairer_update(self->impairer);
    return meter_update(self->meter, now_ms);
}
