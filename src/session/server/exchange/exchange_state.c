#include "session/server/exchange/exchange_state.h"

#include <stdlib.h>

#include "base/util.h"

server_exchange *exchange_state_get(pt_session *session)
{
    if (!session->exchange && (session->exchange = calloc(1, sizeof(server_exchange)))) {
        session->exchange->registry.inbound = PT_TO_SESSION;
        pacer_configure(&session->exchange->pace, NULL, NULL);
    }
    return session->exchange;
}

server_exchange *exchange_state_for_setup(pt_session *session, pt_error *error)
{
    if (session->now_ms || session->last_peer || session->stopping) {
        error_set(error, "register methods and streams, and set the pace, before the first update");
        return NULL;
    }
    if (!exchange_state_get(session))
        error_set(error, "out of memory");
    return session->exchange;
}
