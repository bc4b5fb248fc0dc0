#include "agent/admin/admin_listener.h"

#include "net/address.h"
#include "net/enet/udp_transport.h"
#include "net/multi_listener.h"
#include "net/tcp/framing.h"
#include "net/tcp/tcp_transport.h"

enum { PORTS_TRIED = 32 };

transport *admin_listen(const char *address, size_t connections, pt_error *error)
{
    address_parts parts;
    if (!address_parse(address, ADDRESS_PLAIN, &parts, error))
        return NULL;
    for (int tries = parts.port ? 1 : PORTS_TRIED; tries > 0; tries--) {
        transport *udp = udp_listen(address, connections, false, error);
        if (!udp)
            return NULL;
        transport *tcp = tcp_listen(&tcp_framing, udp->address, connections, error);
        if (tcp)
            return multi_listener_create((transport *[]){udp, tcp}, 2, error);
        transport_destroy(udp);
    }
    return NULL;
}
