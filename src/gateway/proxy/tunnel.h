/* The insides of the forwarder, shared by its loop and its tunnels. */
#ifndef GATEWAY_PROXY_TUNNEL_H
#define GATEWAY_PROXY_TUNNEL_H

#include <sys/epoll.h>

#include "gateway/proxy/forwarder.h"
#include "net/enet/half_open.h"
#include "net/enet/intercept.h"
#include "net/enet/listener.h"

/* ENet pings twice a second, so a side that has not been heard for this long has stopped. */
enum { SILENT_MS = 2000 };

/* Sees a host's datagrams before ENet does. */
typedef struct host_filter {
    interceptor hook;
    forwarder *owner;
} host_filter;

struct tunnel {
    forwarder *owner;
    void *data; /* NULL once the user has been told of its end, or has closed it */
    tunnel_side player, server;
    ENetHost *upstream; /* NULL before the server's address is known, and after its leg is gone */
    host_filter filter;
    size_t channels;
    uint32_t connect_data;
    bool crc32;
    bool is_probe;
    bool is_counted; /* in forwarder.player_sockets */
    bool oversize_reported;
    uint64_t serviced_ms, recounted_ms;
    bool unflushed;
    tunnel *prev, *next, *next_unflushed;
};

/* What is known of the server at the present address. */
typedef struct server_health {
    uint64_t heard_ms;    /* on any connection */
    uint64_t accepted_ms; /* when it last accepted one */
    bool crc32;           /* whether that had a checksum */
    size_t connections;
    bool hung; /* it has connections, and is silent on all of them */
    bool down;
    uint64_t doubted_since_ms, probes_wanted_ms;
    tunnel *probes[2]; /* without a checksum, and with one */
} server_health;

/* Where players connect: there is one for each of the machine's addresses that they dial. */
typedef struct front_host {
    ENetHost *host;
    interceptor slots;
    host_filter filter;
    activity *heard;
    half_open *half_open;
} front_host;

struct forwarder {
    forwarder_config config;
    ENetAddress upstream; /* its port is 0 until it is known */
    void *range_coder;    /* it keeps nothing between datagrams, so all hosts share it */
    listener *listener;
    front_host fronts[LISTENER_MAX_HOSTS];
    size_t front_count;
    abandoned_conns abandoned;
    bool front_unflushed;
    tunnel *tunnels, *unflushed;
    server_health health;
    size_t player_sockets, capacity, limit_needed;
    int poller;
    struct epoll_event ready[256];
    int ready_count;
    uint64_t now_ms, next_tick_ms;
    uint64_t resumed_ms; /* the end of the forwarder's last stall */
    size_t packets_this_tick;
    uint64_t turn_gap_us, next_turn_us; /* with no gap, each packet is forwarded as it comes */
};

/* How long the forwarder has run since then without a stall, which is nobody else's fault. */
static inline uint64_t forwarder_waited_ms(const forwarder *self, uint64_t since_ms)
{
    return self->now_ms - (since_ms > self->resumed_ms ? since_ms : self->resumed_ms);
}

/* datagram_filter.c: sets a host's limits and format, and reads its datagrams. Remove the filter's
 * hook before the host is destroyed. */
bool filter_front_host(host_filter *self, forwarder *owner, ENetHost *host);
bool filter_upstream_host(host_filter *self, forwarder *owner, ENetHost *host, bool crc32);

/* front.c */
bool front_open(forwarder *self, pt_error *error);
void front_close(forwarder *self);
void front_service(forwarder *self);
void front_flush(const forwarder *self);
/* Gives up half-open connections. Returns how many slots ENet visits in each turn. */
size_t front_tick(forwarder *self);

/* health.c */
void health_note_accepted(forwarder *self, bool crc32);
/* Why the server has not answered this tunnel. */
tunnel_end health_explain(const tunnel *unanswered);
/* Probes the server until it is heard, and calls it down if that takes long. */
void health_doubt(forwarder *self);
void health_tick(forwarder *self);

/* packets.c */
void tunnel_on_packet(tunnel *self, bool from_player, const ENetEvent *event);
/* Sends what the player sent before the server answered. */
void tunnel_send_early_packets(tunnel *self);
/* Lists the tunnel for forwarder_flush(), which feeds its legs and flushes its upstream host. */
void tunnel_needs_flush(tunnel *self);

/* timeouts.c */
void tunnel_check_timeouts(tunnel *self);
void tunnel_note_stall(tunnel *self, uint64_t stall_ms);

/* tunnel.c. This is a handler for host_pump() on a front host. */
void tunnel_on_front_event(void *user, const ENetEvent *event);
/* A connect that is given up as soon as the server answers, so that its game never sees it. */
tunnel *tunnel_open_probe(forwarder *owner, bool crc32);
/* Starts the connection to the server afresh, at the present address. */
void tunnel_redial(tunnel *self);
/* Reports the end, drops the leg that is at fault, if one is given, and closes the rest. */
void tunnel_fail(tunnel *self, tunnel_side *faulty, tunnel_ending ending);
/* Reads the upstream socket. */
void tunnel_service(tunnel *self);
/* Keeps its timers. True once both legs are gone and it can be freed. */
bool tunnel_tick(tunnel *self);
void tunnel_free(tunnel *self);

#endif
