#include "session/server/core/server_peer.h"

#include <utlist.h>

#include "base/text.h"
#include "session/common/reasons.h"
#include "session/server/accounts/accounts.h"

server_peer *server_peer_find(const pt_session *session, pt_id id)
{
    server_peer *peer = session ? id_map_find(&session->peers, id) : NULL;
    return peer && peer->conn ? peer : NULL;
}

server_peer *server_peer_find_player(const pt_session *session, pt_id id)
{
    server_peer *peer = server_peer_find(session, id);
    return peer && peer->slot != PT_NO_SLOT ? peer : NULL;
}

void server_peer_mark_dropped(server_peer *peer, pt_reason reason, const char *text)
{
    peer->conn = NULL;
    peer->reason = reason;
    peer->close_text = text_duplicate(text, PT_MAX_TEXT);
    LL_PREPEND2(peer->session->dropped, peer, next_dropped);
}

void server_peer_drop(server_peer *peer, pt_reason reason, const char *text)
{
    link_conn *conn = peer->conn;
    if (!conn)
        return;
    server_peer_mark_dropped(peer, reason, text && *text ? text : reason_meaning(reason));
    outbox box;
    draft out = outbox_begin(&box, conn, PLAY_CLOSE);
    box.counter = &peer->counter;
    put_uint(out, CLOSE_KEY_REASON, reason);
    put_text(out, CLOSE_KEY_TEXT, peer->close_text);
    outbox_send(&box);
    link_close(conn, reason);
}

void server_peer_open(server_peer *peer, outbox *box, delivery how)
{
    outbox_open(box, peer->conn, how);
    box->counter = &peer->counter;
}

void server_peer_send(server_peer *peer, outbox *box)
{
    if (!outbox_send(box))
        server_peer_drop(peer, PT_REASON_TRANSPORT_ERROR, OUTBOX_SEND_FAILED);
}

void server_peer_send_id(server_peer *peer, play_message type, pt_id record)
{
    outbox box;
    server_peer_open(peer, &box, DELIVER_RELIABLE);
    put_uint(outbox_add(&box, type), RECORD_KEY_ID, record);
    server_peer_send(peer, &box);
}

void server_peer_drop_all(pt_session *session, pt_reason reason)
{
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (peer->slot != PT_NO_SLOT || reason == PT_REASON_STOPPING)
            server_peer_drop(peer, reason, NULL);
}

bool server_peer_reject(server_peer *peer, pt_reason reason, const char *advice, const char *format,
                        ...)
{
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    peer->advice = advice;
    server_peer_drop(peer, reason, buffer_text(&text));
    buffer_free(&text);
    return false;
}

/* A divergence is shown only once its diff has ended, so that it comes with an explanation. */
pt_sync server_peer_sync(const server_peer *peer)
{
    if (peer->resync.stage != RESYNC_IDLE)
        return PT_SYNC_RESYNCING;
    if ((peer->diverged && !peer->desync_diff) || peer->resync.failed)
        return PT_SYNC_DIVERGED;
    return peer->compared && !peer->unchecked_until_ms ? PT_SYNC_OK : PT_SYNC_UNKNOWN;
}

bool pt_session_peer(const pt_session *session, pt_id id, pt_peer_info *out)
{
    const server_peer *peer = session ? id_map_find(&session->peers, id) : NULL;
    if (!peer || !out)
        return false;
    *out = (pt_peer_info){.id = id,
                          .slot = peer->slot,
                          .name = peer->given_name ? peer->given_name : "",
                          .address = peer->address,
                          .record = peer->own_record,
                          .sync = server_peer_sync(peer),
                          .link = peer->conn ? link_figures(peer->conn) : pt_link_unknown(),
                          .stayed_ms = session->now_ms - peer->opened_ms,
                          .account = peer->account ? peer->account->name : ""};
    return true;
}

pt_id pt_session_next_peer(const pt_session *session, pt_id after)
{
    if (!session)
        return 0;
    const server_peer *peer = id_map_find(&session->peers, after);
    peer = peer ? id_map_next(peer) : id_map_first(&session->peers);
    while (peer && peer->entry.id <= after) /* `after` has gone; ids only rise */
        peer = id_map_next(peer);
    return peer ? peer->entry.id : 0;
}

size_t pt_session_players(const pt_session *session)
{
    return session ? session->players : 0;
}

pt_id pt_session_host(const pt_session *session)
{
    const server_peer *host = session ? session->slots[PT_HOST_SLOT] : NULL;
    return host ? host->entry.id : 0;
}
