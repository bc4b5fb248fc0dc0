/* A UDP port served by ENet, whose replies come from the address that the client dialled.
 *
 * An ENet client ignores a reply from any other address, and ENet cannot choose its source address.
 * So on 0.0.0.0 there is one ENet host bound to each local address in use. A plain socket holds the
 * port, and forwards the first datagram for each address to its host. */
#ifndef NET_ENET_LISTENER_H
#define NET_ENET_LISTENER_H

#include "net/address.h"
#include "os/poller.h"

enum { LISTENER_MAX_HOSTS = 16 };

typedef struct listener_config {
    ENetAddress address;
    size_t peers, channels; /* of each host */
    /* Called for each new host, the first time from listener_open(). If it returns false, the host
     * is destroyed. */
    bool (*on_host)(void *user, ENetHost *host);
    void *user;
} listener_config;

typedef struct listener listener;

listener *listener_open(const listener_config *config, pt_error *error);
/* Destroys the hosts too. */
void listener_close(listener *self);
/* The bound address, including the port that the system chose. */
ENetAddress listener_address(const listener *self);
poll_source listener_source(const listener *self);
/* Creates hosts for clients that dialled a new address. Call it before servicing the hosts. */
void listener_poll(listener *self);

#endif
