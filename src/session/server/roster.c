/* What a game may read about the session's peers. */
#include "session/server/accounts/accounts.h"
#include "session/server/core/server_peer.h"

bool pt_session_peer(const pt_session *session, pt_id id, pt_peer_info *out)
{
    if (!session || !out)
        return false;
    const server_peer *peer = id_map_find(&session->peers, id);
    if (!peer)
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

const pt_record *pt_session_player_record(const pt_session *session, pt_id id)
{
    if (!session)
        return NULL;
    const server_peer *peer = id_map_find(&session->peers, id);
    return peer ? pt_session_record(session, peer->own_record) : NULL;
}

size_t pt_session_players(const pt_session *session)
{
    return session ? session->players : 0;
}

pt_id pt_session_host(const pt_session *session)
{
    if (!session)
        return 0;
    const server_peer *host = session->slots[PT_HOST_SLOT];
    return host ? host->entry.id : 0;
}
