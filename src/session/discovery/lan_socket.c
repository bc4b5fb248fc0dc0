#include "session/discovery/lan_socket.h"

#include "base/util.h"
#include "os/error.h"
#include "session/discovery/lan.h"

enum { DATAGRAMS_PER_DRAIN = 256 };

pt_socket lan_socket_open(const ENetAddress *own, unsigned options, pt_error *error)
{
    char text[ADDRESS_SIZE];
    socket_address address = address_from_enet(own);
    socket_address_format(&address, text);
    pt_socket socket = udp_socket_bind(&address, options);
    if (socket < 0)
        error_set(error, "cannot listen on %s: %s", text, os_last_error());
    return socket;
}

bool lan_socket_send(pt_socket socket, const ENetAddress *to, const uint8_t *data, size_t size)
{
    ENetBuffer whole = {.data = (void *)data, .dataLength = size};
    return enet_socket_send((ENetSocket)socket, to, &whole, 1) > 0;
}

/* An error concerns one datagram, such as an oversized one, so reading continues. */
void lan_socket_drain(pt_socket socket, lan_handler handle, void *user)
{
    uint8_t data[LAN_MAX_DATAGRAM];
    ENetBuffer space = {.data = data, .dataLength = sizeof data};
    for (int i = 0; i < DATAGRAMS_PER_DRAIN; i++) {
        ENetAddress from;
        int size = enet_socket_receive((ENetSocket)socket, &from, &space, 1);
        if (size == 0)
            return;
        if (size > 0)
            handle(user, &from, data, (size_t)size);
    }
}
