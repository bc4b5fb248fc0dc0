#include "session/server/core/agent_bridge.h"

#include "peertop/node.h"
#include "session/schema/schema.h"
#include "session/server/core/server_peer.h"

void agent_bridge_status(pt_session *session)
{
    pt_agent *agent = session->agent;
    if (!agent)
        return;
    pt_node_state with_local = session->listener ? PT_NODE_HOSTING : PT_NODE_STANDALONE;
    const char *mode = pt_session_state_name(session->local ? with_local : PT_NODE_SERVING);
    pt_agent_set_state(agent, session->stopping ? "Stopping" : mode);
    pt_agent_set_setting(agent, AUTO_RESYNC, pt_bool(session->auto_resync));
    pt_agent_set_fact(agent, "room", session->room ? pt_uint(session->room) : pt_none());
    for (size_t i = 0; i < session->schema->setting_count; i++) {
        const char *name = session->schema->settings[i].field.name;
        pt_agent_set_setting(agent, name, session->settings[i]);
        pt_agent_set_pending(agent, name, session->pending[i], "next room");
    }
}

void agent_bridge_sync(const server_peer *peer)
{
    pt_agent *agent = peer->session->agent;
    pt_agent_set_peer_sync(agent, peer->entry.id, server_peer_sync(peer));
    if (!peer->diverged && !peer->resync.failed)
        pt_agent_set_peer_detail(agent, peer->entry.id, DIFFERS_DETAIL, pt_none());
}

void agent_bridge_record(pt_session *session, const server_record *record)
{
    const pt_record *view = &record->view;
    if (!session->agent)
        return;
    pt_agent_set_record(session->agent, view->id, view->type, view->owner, view->values);
    if (!record->observers_changed)
        return;
    pt_id ids[PT_MAX_PLAYERS];
    size_t count = 0;
    for (replica *copy = record->replicas; copy && !record->seen_by_all; copy = copy->next_sibling)
        ids[count++] = copy->peer->entry.id;
    pt_agent_set_observers(session->agent, view->id, record->seen_by_all ? NULL : ids, count);
}
