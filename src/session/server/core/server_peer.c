#include "session/server/core/server_peer.h"

#include <utlist.h>

#include "base/text.h"

server_peer *server_peer_find_player(const pt_session *session, pt_id id)
{
    server_peer *peer = id_map_find(&session->peers, id);
    return peer && peer->conn && peer->slot != PT_NO_SLOT ? peer : NULL;
}

void server_peer_mark_dropped(pt_session *session, server_peer *peer, pt_reason reason,
                              const char *text)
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
    server_peer_mark_dropped(session, peer, reason, buffer_text(&text));
    buffer_free(&text);

    outbox box;
    outbox_open(&box, conn, DELIVER_RELIABLE);
    draft out = outbox_add(&box, PLAY_CLOSE);
    put_uint(out, CLOSE_KEY_REASON, reason);
    put_text(out, CLOSE_KEY_TEXT, peer->close_text);
    outbox_send(&box);
    link_close(conn, reason);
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

bool server_peer_reject(pt_session *session, server_peer *peer, pt_reason reason,
                        const char *advice, const char *text)
{
    peer->advice = advice;
    server_peer_drop(session, peer, reason, "%s", text);
    return false;
}

/* A divergence shows once its inquiry is over, so that the mark comes with its explanation. */
pt_sync server_peer_sync(const server_peer *peer)
{
    if (peer->resync.stage != RESYNC_IDLE)
        return PT_SYNC_RESYNCING;
    if ((peer->diverged && !peer->desync_diff) || peer->resync.failed)
        return PT_SYNC_DIVERGED;
    return peer->compared && !peer->unchecked_until_ms ? PT_SYNC_OK : PT_SYNC_UNKNOWN;
}
