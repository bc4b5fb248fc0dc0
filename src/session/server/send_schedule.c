/* Which peers an update serves: all of them, or with a send interval the next few in turn. */
#include "base/util.h"
#include "session/common/prefetch.h"
#include "session/server/core/state.h"

void pt_session_set_send_interval(pt_session *session, uint32_t interval_ms)
{
    if (!session)
        return;
    session->turns.interval_ms = MIN(interval_ms, session->heartbeat_timeout_ms / PLAY_HEARTBEATS);
}

void turns_begin(pt_session *session)
{
    turn_order *self = &session->turns;
    uint64_t elapsed_ms = MIN(session->now_ms - self->begun_ms, self->interval_ms);
    self->begun_ms = session->now_ms;
    if (!self->interval_ms) {
        self->first = NULL;
        self->due = SIZE_MAX;
        return;
    }
    self->credit += elapsed_ms * id_map_count(&session->peers);
    self->due = (size_t)(self->credit / self->interval_ms);
    self->credit %= self->interval_ms;
}

static void look_ahead(const member *peer)
{
    const member *next = id_map_next(peer);
    if (next && id_map_next(next))
        prefetch(id_map_next(next), sizeof(member));
}

member *turns_visit(pt_session *session, void (*visit)(pt_session *, member *))
{
    member *peer = session->turns.first;
    for (size_t left = MIN(session->turns.due, id_map_count(&session->peers)); left > 0; left--) {
        peer = peer ? peer : id_map_first(&session->peers);
        look_ahead(peer);
        if (peer->conn)
            visit(session, peer);
        peer = id_map_next(peer);
    }
    return peer;
}

void turns_forget(pt_session *session, const member *peer)
{
    if (session->turns.first == peer)
        session->turns.first = id_map_next(peer);
}
