/* The session's connections: how each begins and ends. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/util.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/exchange/exchange.h"

enum { FIRST_RESEND_MS = 200 }; /* until the round trip has been measured */

static void release(server_peer *peer)
{
    if (peer) {
        handshake_release(peer);
        admission_wipe_ticket(peer);
        free(peer->name);
        free(peer->given_name);
        free(peer->close_text);
    }
    free(peer);
}

void peer_lifecycle_open(pt_session *session, link_conn *conn)
{
    server_peer *peer = calloc(1, sizeof *peer);
    if (peer) {
        peer->entry.id = ++session->last_peer;
        peer->name = text_format("peer %" PRIu64, peer->entry.id);
    }
    if (!peer || !peer->name || !id_map_add(&session->peers, &peer->entry)) {
        release(peer);
        link_close(conn, PT_REASON_TRANSPORT_ERROR);
        return;
    }
    conn->user = peer;
    peer->conn = conn;
    link_outwait(conn, MAX(session->heartbeat_timeout_ms, session->pending_timeout_ms));
    peer->slot = PT_NO_SLOT;
    peer->local = conn->via == session->local;
    peer->opened_ms = peer->heard_ms = session->now_ms;
    peer->measured_ms = session->measured_ms;
    peer->resend_ms = FIRST_RESEND_MS;
    text_copy(peer->address, sizeof peer->address, conn->address);
    agent_bridge_peer_opened(session, peer);
    if (session->stopping)
        server_peer_drop(session, peer, PT_REASON_STOPPING, "%s",
                         reason_meaning(PT_REASON_STOPPING));
}

server_peer *server_peer_find_player(const pt_session *session, pt_id id)
{
    server_peer *peer = id_map_find(&session->peers, id);
    return peer && peer->conn && peer->slot != PT_NO_SLOT ? peer : NULL;
}

static void mark_dropped(pt_session *session, server_peer *peer, pt_reason reason, const char *text)
{
    peer->conn = NULL;
    peer->reason = reason;
    peer->close_text = text_duplicate(text, PT_MAX_TEXT);
    LL_PREPEND2(session->dropped, peer, next_dropped);
}

void server_peer_drop(pt_session *session, server_peer *peer, pt_reason reason, const char *format,
                      ...)
{
    link_conn *conn = peer->conn;
    if (!conn)
        return;
    buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    mark_dropped(session, peer, reason, buffer_text(&text));
    buffer_free(&text);

    outbox box;
    outbox_open(&box, conn, DELIVER_RELIABLE);
    draft out = outbox_add(&box, PLAY_CLOSE);
    put_uint(out, CLOSE_KEY_REASON, reason);
    put_text(out, CLOSE_KEY_TEXT, peer->close_text);
    outbox_send(&box);
    link_close(conn, reason);
}

void peer_lifecycle_lost(pt_session *session, server_peer *peer, uint32_t code)
{
    pt_error why;
    if ((code == PT_REASON_TIMEOUT || code == LINK_LOST) &&
        timeouts_blame_stall(session, peer, &why))
        mark_dropped(session, peer, PT_REASON_TIMEOUT, why.text);
    else if (code == PT_REASON_STOPPING || code == PT_REASON_TIMEOUT)
        mark_dropped(session, peer, (pt_reason)code,
                     code == PT_REASON_TIMEOUT ? "it could not hear the session" : "");
    else if (code == PT_REASON_ADMISSION_REJECTED && peer->reached == REACHED_CONNECTED)
        mark_dropped(session, peer, PT_REASON_ADMISSION_REJECTED,
                     "it did not accept this session's key");
    else
        mark_dropped(session, peer, PT_REASON_TRANSPORT_ERROR, "the connection was lost");
}

void server_peer_send(pt_session *session, server_peer *peer, outbox *box)
{
    if (!outbox_send(box))
        server_peer_drop(session, peer, PT_REASON_TRANSPORT_ERROR, "the link could take no more");
}

void server_peer_drop_all(pt_session *session, pt_reason reason)
{
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (peer->slot != PT_NO_SLOT || reason == PT_REASON_STOPPING)
            server_peer_drop(session, peer, reason, "%s", reason_meaning(reason));
}

void peer_lifecycle_sweep(pt_session *session)
{
    if (session->in_use)
        return;
    session->in_use = true;
    while (session->dropped) {
        server_peer *peer = session->dropped;
        session->dropped = peer->next_dropped;
        exchange_detach_peer(peer);
        desync_diff_update(session, peer);
        events_emit_end(session, peer);
        if (peer->slot != PT_NO_SLOT)
            slots_vacate(session, peer);
        agent_bridge_peer_removed(session, peer);
        send_schedule_remove(session, peer);
        id_map_remove(&session->peers, &peer->entry);
        release(peer);
    }
    session->in_use = false;
}

bool pt_session_kick(pt_session *session, pt_id id, const char *text)
{
    if (!session)
        return false;
    server_peer *peer = id_map_find(&session->peers, id);
    if (!peer || !peer->conn)
        return false;
    server_peer_drop(session, peer, PT_REASON_KICKED, "%s",
                     text && *text ? text : reason_meaning(PT_REASON_KICKED));
    peer_lifecycle_sweep(session);
    return true;
}
