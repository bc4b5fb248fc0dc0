/* Creates and services ENet hosts, with the settings that hold up under load. */
#ifndef NET_ENET_HOST_H
#define NET_ENET_HOST_H

#include "net/address.h"

/* If `address` is NULL, the host's socket is not bound. */
ENetHost *host_listen(const ENetAddress *address, size_t peers, size_t channels, pt_error *error);
/* Creates a host for one connection to `server`. It binds to loopback if the server is local. */
ENetHost *host_for_dialling(const ENetAddress *server, size_t channels, pt_error *error);
ENetPeer *host_connect(ENetHost *host, const ENetAddress *server, size_t channels, uint32_t data);
void host_destroy(ENetHost *host);
/* Whether it has no connection in any state. */
bool host_is_empty(const ENetHost *host);

/* Handles what has arrived, in a bounded number of rounds and without waiting. The handler owns
 * the packet of a receive event. */
typedef void (*host_handler)(void *user, const ENetEvent *event);
void host_pump(ENetHost *host, host_handler handle, void *user);

/* Stops ENet from ever timing the peer out, for a caller that has its own timeout. */
void peer_disable_timeout(ENetPeer *peer);
/* Stops our end from dropping unreliable packets, as ENet does when the round trip grows or the
 * other end declares little bandwidth. ENet reapplies a declared limit every second. */
void peer_disable_throttle(ENetPeer *peer);
/* Caps ENet's resend delay, which doubles without limit, so that a link recovers promptly after a
 * long outage. Call it a few times a second. NULL is allowed. */
void peer_limit_backoff(ENetPeer *peer);

#endif
