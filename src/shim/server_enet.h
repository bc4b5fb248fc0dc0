/* Sends packets through the server's own ENet, if that is a shared library. A packet that was
 * written straight to the socket would take a sequence number that the server is about to use.
 *
 * No ENet function is intercepted. enet_host_service() receives into a buffer inside its ENetHost,
 * so the host is found from the receive call, at a point where ENet itself allows sending. */
#ifndef SHIM_SERVER_ENET_H
#define SHIM_SERVER_ENET_H

#include <enet/enet.h>

#include "shim/requests.h"

/* Valid for one receive call. Start with it zeroed, and release it. */
typedef struct server_enet {
    bool searched;
    void *library;
    int pipe[2];
    bool has_pipe;
    ENetHost *host;
    ENetPacket *(*packet_create)(const void *data, size_t size, enet_uint32 flags);
    void (*packet_destroy)(ENetPacket *packet);
    int (*peer_send)(ENetPeer *peer, enet_uint8 channel, ENetPacket *packet);
} server_enet;

/* Also sets the socket's `enet` in the shared memory. */
bool server_enet_find(server_enet *self, const receive_call *call);
/* False if the request's player is no longer in its slot. */
bool server_enet_send(const server_enet *self, const shim_request *request, const uint8_t *data);
void server_enet_release(server_enet *self);

#endif
