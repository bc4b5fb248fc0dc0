/* Lets several parts share an ENet host's one `intercept` callback, and keeps the callback that
 * the host already had. */
#ifndef NET_ENET_INTERCEPT_H
#define NET_ENET_INTERCEPT_H

#include "net/address.h"

/* The order in which a datagram is seen. The host's own callback runs before INTERCEPT_OBSERVE. */
typedef enum intercept_stage {
    INTERCEPT_REPLACE, /* holds datagrams back, or puts others in their place */
    INTERCEPT_OBSERVE, /* leaves them as they are */
    INTERCEPT_EDIT     /* the last before ENet; a host has at most one */
} intercept_stage;

typedef struct interceptor {
    ENetHost *host;
    intercept_stage stage;
    /* For the datagram in host->receivedData. False keeps it from later stages and from ENet. */
    bool (*filter)(void *user);
    void *user;
    struct interceptor *next;
} interceptor;

/* False if memory runs out or the stage is taken. It must not move until it is removed. */
bool intercept_add(interceptor *self);
/* Call it before destroying the host, and not from a filter. Takes one that was never added. */
void intercept_remove(interceptor *self);

#endif
