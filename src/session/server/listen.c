#include "session/server/listen.h"

#include "base/util.h"
#include "net/enet/enet_layout.h"
#include "net/enet/udp_transport.h"
#include "net/multi_listener.h"
#include "net/tcp/tcp_transport.h"
#include "net/websocket/websocket.h"
#include "session/server/core/state.h"

/* New connections queue in the kernel, and each idle one ahead of a player holds a place for half a
 * second before it is evicted. This many places get through a long queue quickly. */
enum { SPARE_TCP_CONNECTIONS = 512 };

transport *listen_open(const pt_session_config *config, pt_error *error)
{
    bool wants_ws = config->ws_address && *config->ws_address;
    const framing *ws = wants_ws ? websocket_framing(error) : NULL;
    if (wants_ws && !ws)
        return NULL;
    const struct {
        const framing *kind;
        const char *address, *title;
    } extra[] = {{.kind = &tcp_framing, .address = config->tcp_address, .title = "TCP"},
                 {.kind = ws, .address = config->ws_address, .title = "WebSocket"}};
    const char *address = config->address ? config->address : LISTEN_DEFAULT_ADDRESS;
    size_t connections = (size_t)config->max_peers + SPARE_CONNECTIONS;
    if (!layout_check_linked(error))
        return NULL;
    transport *parts[MULTI_LISTENER_MAX_PARTS] = {udp_listen(address, connections, true, error)};
    size_t count = 1;
    for (size_t i = 0; i < COUNT(extra) && parts[count - 1]; i++) {
        if (!extra[i].address || !*extra[i].address)
            continue;
        parts[count] = tcp_listen(extra[i].kind, extra[i].address,
                                  (size_t)config->max_peers + SPARE_TCP_CONNECTIONS, error);
        if (!parts[count++])
            error_prefix(error, "the %s port: ", extra[i].title);
    }
    if (parts[count - 1])
        return multi_listener_create(parts, count, error);
    while (count > 0)
        transport_destroy(parts[--count]);
    return NULL;
}

const char *pt_session_address(const pt_session *session)
{
    return pt_session_address_on(session, "udp");
}

const char *pt_session_address_on(const pt_session *session, const char *name)
{
    if (!session || !name || !session->listener)
        return "";
    const transport *part = multi_listener_find(session->listener, name);
    return part ? part->address : "";
}
