/* The insides of the forwarder, shared by its loop and its tunnels. */
#ifndef GATEWAY_TUNNEL_H
#define GATEWAY_TUNNEL_H

#include <sys/epoll.h>

#include "gateway/forwarder.h"

typedef struct early_packet {
    ENetPacket *packet;
    uint8_t channel;
} early_packet;

struct tunnel {
    forwarder *owner;
    void *data; /* NULL once the user has been told of its end, or has closed it */
    leg player, server;
    ENetHost *upstream;
    early_packet *early;
    size_t early_count, early_bytes;
    uint64_t serviced_ms, heard_ms, recounted_ms;
    bool unflushed;
    tunnel *prev, *next, *next_unflushed;
};

struct forwarder {
    forwarder_config config;
    ENetHost *front;
    bool front_unflushed;
    tunnel *tunnels, *unflushed;
    int poller;
    struct epoll_event ready[256];
    int ready_count;
    uint64_t now_ms, next_tick_ms;
    size_t packets_this_tick;
    uint64_t turn_gap_us, next_turn_us; /* with no gap, each packet is forwarded as it comes */
};

bool forwarder_prepare_host(const forwarder *self, ENetHost *host);
/* A handler for host_pump() on the front host. */
void tunnel_on_front_event(void *user, const ENetEvent *event);
/* Reads the upstream socket. */
void tunnel_service(tunnel *self);
/* Keeps its timers. True once both legs are gone and it can be freed. */
bool tunnel_tick(tunnel *self);
void tunnel_free(tunnel *self);

#endif
