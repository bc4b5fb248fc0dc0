#include "link/host.h"

#include "base/os.h"
#include "base/util.h"

enum {
    DATAGRAMS_PER_SERVICE = 256, /* where enet_host_service() stops reading */
    MAX_ROUNDS = 64,
    FIRST_RESEND_MS = 250,
    BUSY_SOCKET_BUFFER = 4 << 20 /* lets thousands of peers connect at once */
};

ENetHost *host_listen(const ENetAddress *address, size_t peers, size_t channels, pt_error *error)
{
    if (enet_initialize() != 0) {
        error_set(error, "ENet could not start");
        return NULL;
    }
    ENetHost *host = enet_host_create(address, peers, channels, 0, 0);
    if (!host) {
        const char *cause = os_last_error();
        char text[ADDRESS_SIZE];
        address_format(address, text);
        error_set(error, "cannot listen on %s: %s", text, cause);
        enet_deinitialize();
        return NULL;
    }
    if (peers > 1) {
        enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, BUSY_SOCKET_BUFFER);
        enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, BUSY_SOCKET_BUFFER);
    }
    return host;
}

ENetHost *host_for_dialling(const ENetAddress *server, size_t channels, pt_error *error)
{
    ENetAddress own = {.host = ENET_HOST_ANY, .port = 0};
    if (address_is_loopback(server))
        own = address_from_here(own);
    return host_listen(&own, 1, channels, error);
}

ENetPeer *host_connect(ENetHost *host, const ENetAddress *server, size_t channels, uint32_t data)
{
    ENetPeer *peer = enet_host_connect(host, server, channels, data);
    /* ENet guesses 500 ms and doubles it, which on a lossy link is too few tries. */
    if (peer)
        peer->roundTripTime = FIRST_RESEND_MS;
    return peer;
}

void host_destroy(ENetHost *host)
{
    if (!host)
        return;
    enet_host_destroy(host);
    enet_deinitialize();
}

void host_pump(ENetHost *host, host_handler handle, void *user)
{
    bool more = true;
    for (int round = 0; more && round < MAX_ROUNDS; round++) {
        ENetEvent event;
        enet_uint32 before = host->totalReceivedPackets;
        int result = enet_host_service(host, &event, 0);
        /* ENet stops reading at a connect or disconnect, and at a failure, which is one oversized
         * datagram or one unreachable peer: the next call works. */
        more = result < 0 || (result > 0 && event.type != ENET_EVENT_TYPE_RECEIVE) ||
               host->totalReceivedPackets - before >= DATAGRAMS_PER_SERVICE;
        if (result > 0)
            handle(user, &event);
        while (enet_host_check_events(host, &event) > 0)
            handle(user, &event);
    }
}

void host_disable_throttle(ENetPeer *peer)
{
    peer->packetThrottleDeceleration = 0;
    peer->packetThrottle = peer->packetThrottleLimit = ENET_PEER_PACKET_THROTTLE_SCALE;
}
