/* A UDP port served by ENet, whose answers leave from the address that was dialled.
 *
 * An ENet client ignores an answer from any other, and ENet cannot choose the source of what it
 * sends. So on 0.0.0.0 there is a host for each of this machine's addresses that is in use, bound
 * to that address. A plain socket holds the port, and passes on the first datagram to each. */
#ifndef NET_ENET_LISTENER_H
#define NET_ENET_LISTENER_H

#include "net/address.h"
#include "os/poller.h"

enum { LISTENER_MAX_HOSTS = 16 };

typedef struct listener_config {
    ENetAddress address;
    size_t peers, channels; /* of each host */
    /* Called for each new host, the first of them while opening. If it returns false it must have
     * kept nothing, and the host is destroyed. */
    bool (*adopt)(void *user, ENetHost *host);
    void *user;
} listener_config;

typedef struct listener listener;

listener *listener_open(const listener_config *config, pt_error *error);
/* Destroys the hosts too. */
void listener_close(listener *self);
/* With the port that it got. */
ENetAddress listener_address(const listener *self);
poll_source listener_source(const listener *self);
/* Takes in callers at new addresses. Call it before servicing the hosts. */
void listener_poll(listener *self);

#endif
