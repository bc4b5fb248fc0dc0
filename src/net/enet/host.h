/* Opening and driving an ENet host in the ways that hold up under load. */
#ifndef NET_ENET_HOST_H
#define NET_ENET_HOST_H

#include "net/address.h"

/* With no address, its socket is not bound. */
ENetHost *host_listen(const ENetAddress *address, size_t peers, size_t channels, pt_error *error);
/* A host for one connection to `server`. It binds loopback when the server is there. */
ENetHost *host_for_dialling(const ENetAddress *server, size_t channels, pt_error *error);
ENetPeer *host_connect(ENetHost *host, const ENetAddress *server, size_t channels, uint32_t data);
void host_destroy(ENetHost *host);
/* Whether it has no connection in any state. */
bool host_is_empty(const ENetHost *host);

/* Handles what has arrived, in a bounded number of rounds and without waiting. The handler owns
 * the packet of a receive event. */
typedef void (*host_handler)(void *user, const ENetEvent *event);
void host_pump(ENetHost *host, host_handler handle, void *user);

/* ENet drops unreliable packets at the sender whenever the round trip grows, or the other end
 * claims little bandwidth. This stops that, at our end only; the second cause returns each second.
 */
void host_disable_throttle(ENetPeer *peer);
/* ENet doubles its wait before each resend, without end, so a link that came back after a long
 * silence would stay silent as long again. Call this a few times a second. Takes NULL. */
void peer_limit_backoff(ENetPeer *peer);

#endif
