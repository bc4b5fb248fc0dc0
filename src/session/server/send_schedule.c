#include "session/server/send_schedule.h"

#include "base/util.h"
#include "session/server/replication/replicas.h"

void pt_session_set_send_interval(pt_session *session, uint32_t interval_ms)
{
    if (session)
        session->schedule.interval_ms =
            MIN(interval_ms, session->heartbeat_timeout_ms / PLAY_HEARTBEATS);
}

void send_schedule_begin(pt_session *session)
{
    send_schedule *self = &session->schedule;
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

static void prefetch_ahead(const server_peer *peer)
{
    const server_peer *next = id_map_next(peer);
    if (next && id_map_next(next))
        prefetch(id_map_next(next), sizeof(server_peer));
}

server_peer *send_schedule_visit(pt_session *session, void (*visit)(pt_session *, server_peer *))
{
    server_peer *peer = session->schedule.first;
    for (size_t left = MIN(session->schedule.due, id_map_count(&session->peers)); left > 0;
         left--) {
        peer = peer ? peer : id_map_first(&session->peers);
        prefetch_ahead(peer);
        if (peer->conn)
            visit(session, peer);
        peer = id_map_next(peer);
    }
    return peer;
}

void send_schedule_remove(pt_session *session, const server_peer *peer)
{
    if (session->schedule.first == peer)
        session->schedule.first = id_map_next(peer);
}
