/* The transports that a session listens on, and the one that a player dials. */
#include <string.h>

#include "link/udp.h"
#include "session/over.h"
#include "session/server.h"

/* A full ENet host does not answer at all, so saying "Full" takes connections of its own. */
enum { SPARE_CONNECTIONS = 64 };

transport *session_listen(const pt_session_config *config, pt_error *error)
{
    const char *address = config->address ? config->address : pt_session_defaults().address;
    return udp_listen(address, (size_t)config->max_peers + SPARE_CONNECTIONS, true, error);
}

pt_player *pt_player_connect(const pt_player_config *config, pt_error *error)
{
    link_conn *conn = udp_dial(config->address ? config->address : "", error);
    return conn ? player_over(conn, config, error) : NULL;
}

const char *pt_session_address(const pt_session *session)
{
    return pt_session_address_on(session, "udp");
}

const char *pt_session_address_on(const pt_session *session, const char *name)
{
    return session->listener && strcmp(name, "udp") == 0 ? session->listener->address : "";
}

size_t pt_session_sockets(const pt_session *session, pt_socket *sockets, size_t capacity)
{
    size_t count = 0;
    if (count < capacity && session->listener)
        sockets[count++] = session->listener->socket;
    if (count < capacity && session->beacon)
        sockets[count++] = session->beacon->socket;
    return count;
}
