#include "session/discovery/lan_socket.h"

#include "base/util.h"
#include "os/error.h"
#include "os/udp_socket.h"
#include "session/discovery/lan.h"

enum { DATAGRAMS_PER_DRAIN = 256 };

ENetSocket lan_socket_open(const ENetAddress *own, ENetSocketOption option, pt_error *error)
{
    if (enet_initialize() != 0) {
        error_set(error, "ENet could not start");
        return ENET_SOCKET_NULL;
    }
    ENetSocket socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    if (socket != ENET_SOCKET_NULL)
        udp_socket_configure(socket, 0);
    if (socket != ENET_SOCKET_NULL && enet_socket_set_option(socket, option, 1) == 0 &&
        enet_socket_set_option(socket, ENET_SOCKOPT_NONBLOCK, 1) == 0 &&
        enet_socket_bind(socket, own) == 0)
        return socket;
    const char *cause = os_last_error();
    char text[ADDRESS_SIZE];
    address_format(own, text);
    error_set(error, "cannot listen on %s: %s", text, cause);
    lan_socket_close(socket);
    return ENET_SOCKET_NULL;
}

void lan_socket_close(ENetSocket socket)
{
    enet_socket_destroy(socket);
    enet_deinitialize();
}

bool lan_socket_send(ENetSocket socket, const ENetAddress *to, const uint8_t *data, size_t size)
{
    ENetBuffer whole = {.data = (void *)data, .dataLength = size};
    return enet_socket_send(socket, to, &whole, 1) > 0;
}

/* An error concerns one datagram, such as an oversized one, so reading continues. */
void lan_socket_drain(ENetSocket socket, lan_handler handle, void *user)
{
    uint8_t data[LAN_MAX_DATAGRAM];
    ENetBuffer space = {.data = data, .dataLength = sizeof data};
    for (int i = 0; i < DATAGRAMS_PER_DRAIN; i++) {
        ENetAddress from;
        int size = enet_socket_receive(socket, &from, &space, 1);
        if (size == 0)
            return;
        if (size > 0)
            handle(user, &from, data, (size_t)size);
    }
}
