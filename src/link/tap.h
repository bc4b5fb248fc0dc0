/* Sits in an ENet host's `intercept` callback, for the link meter and simulated conditions. */
#ifndef LINK_TAP_H
#define LINK_TAP_H

#include "link/impair.h"
#include "link/meter.h"

typedef struct tap {
    ENetHost *host;
    meter *meter;
    impairer *impairer;
    ENetInterceptCallback chained; /* the callback that the host had */
    struct tap *next;
} tap;

/* NULL if it has a tap or memory runs out. Remove the tap before destroying the host. */
tap *tap_install(ENetHost *host);
void tap_remove(tap *self);
/* Call it every tick. True when the meter has new figures. */
bool tap_update(tap *self, uint64_t now_ms);

#endif
