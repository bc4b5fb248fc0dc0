/* The connections on one ENet host of the UDP transport, from their first event to their last. */
#ifndef NET_ENET_UDP_CONN_H
#define NET_ENET_UDP_CONN_H

#include "net/enet/half_open.h"
#include "net/enet/host_monitor.h"
#include "net/transport.h"

enum { UDP_CHANNELS = 2 };

typedef struct udp_conn udp_conn;

typedef struct udp_host {
    transport *via;
    bool dialled, measured;
    ENetHost *host;
    host_monitor *monitor;
    half_open *half_open;
    udp_conn *conns; /* one for each of the host's peers */
    size_t lingering;
    uint64_t now_ms, ticked_ms, last_close_ms;
    const link_handlers *handlers;
    void *user;
} udp_host;

/* Set the members up to `host` first. False if memory runs out. */
bool udp_host_start(udp_host *self, abandoned_conns *abandoned);
/* Drops the remaining connections. The caller still has to destroy the ENet host. */
void udp_host_stop(udp_host *self);
void udp_host_poll(udp_host *self, uint64_t now_ms, const link_handlers *handlers, void *user);
bool udp_host_closing(const udp_host *self);
/* Starts the connection for a peer. Only a dialling transport needs to call it. */
link_conn *udp_conn_start(udp_host *self, ENetPeer *peer);
void udp_conn_set_ops(transport_ops *ops);

#endif
