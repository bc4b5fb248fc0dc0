/* The watched ENet host: which of the roster's peers are its peers, and their link figures. */
#include <stdlib.h>

#include "agent/state.h"
#include "link/enet_layout.h"

void watch_detach(pt_agent *agent, peer_row *peer)
{
    if (!peer || !peer->enet)
        return;
    meter_forget(agent->tap->meter, peer->enet);
    agent->by_enet_slot[peer->enet->incomingPeerID] = NULL;
    peer->enet = NULL;
    pt_link unknown = pt_link_unknown();
    peer_store_link(agent, peer, &unknown);
}

bool pt_agent_watch_host(pt_agent *agent, ENetHost *host)
{
    pt_error why;
    if (!agent || !host)
        return refuse(agent, "`host` is NULL");
    if (agent->tap)
        return refuse(agent, "an agent can watch one host, and this one already does");
    if (!layout_check_host(host, &why))
        return refuse(agent, "%s", why.text);
    free(agent->by_enet_slot);
    agent->by_enet_slot = calloc(host->peerCount, sizeof(peer_row *));
    agent->tap = agent->by_enet_slot ? tap_install(host) : NULL;
    if (!agent->tap)
        return refuse(agent, "another agent watches that host, or memory ran out");
    return simulate_offer(agent);
}

static bool is_watched(const pt_agent *agent, const ENetPeer *enet)
{
    return agent && enet && agent->tap && enet->host == agent->tap->host;
}

#define NOT_WATCHED "the peer is NULL, or its host is not watched: see pt_agent_watch_host()"

pt_id pt_agent_add_enet_peer(pt_agent *agent, ENetPeer *enet)
{
    char address[ADDRESS_SIZE];
    if (!is_watched(agent, enet))
        return refuse(agent, NOT_WATCHED);
    address_format(&enet->address, address);
    peer_row *peer = peer_find(agent, pt_agent_add_peer(agent, 0, address, "udp"));
    if (!peer)
        return 0;
    watch_detach(agent, agent->by_enet_slot[enet->incomingPeerID]);
    peer->enet = enet;
    peer->connect_id = enet->connectID;
    agent->by_enet_slot[enet->incomingPeerID] = peer;
    meter_follow(agent->tap->meter, enet, agent->now_ms);
    return peer->base.entry.id;
}

/* ENet reports a timeout as it does a goodbye, but a goodbye has just been heard. By now it has
 * reset the peer, so the question is put about a stand-in. */
static bool timed_out(const pt_agent *agent, const peer_row *peer)
{
    const ENetPeer before = {.host = peer->enet->host,
                             .incomingPeerID = peer->enet->incomingPeerID,
                             .connectID = peer->connect_id};
    return activity_silence_ms(agent->tap->activity, &before) >= LINK_SILENT_MS;
}

pt_id pt_agent_note_event(pt_agent *agent, const ENetEvent *event)
{
    if (!event)
        return refuse(agent, "`event` is NULL");
    if (event->type == ENET_EVENT_TYPE_NONE)
        return 0;
    if (!is_watched(agent, event->peer))
        return refuse(agent, NOT_WATCHED);
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        return pt_agent_add_enet_peer(agent, event->peer);
    pt_id id = pt_agent_id_of(agent, event->peer);
    if (id && event->type == ENET_EVENT_TYPE_DISCONNECT) {
        peer_row *leaver = peer_find(agent, id);
        leaver->visit.timed_out = timed_out(agent, leaver);
        pt_agent_remove_peer(agent, id);
    }
    return id;
}

pt_id pt_agent_id_of(const pt_agent *agent, const ENetPeer *enet)
{
    const peer_row *peer =
        is_watched(agent, enet) ? agent->by_enet_slot[enet->incomingPeerID] : NULL;
    return peer ? peer->base.entry.id : 0;
}

ENetPeer *pt_agent_enet_peer(const pt_agent *agent, pt_id id)
{
    const peer_row *peer = agent ? peer_find(agent, id) : NULL;
    return peer ? peer->enet : NULL;
}

void watch_measure(pt_agent *agent)
{
    if (!agent->tap || !tap_update(agent->tap, agent->now_ms))
        return;
    for (peer_row *peer = id_map_first(&agent->tables[TABLE_PEERS].by_id); peer;
         peer = id_map_next(peer)) {
        if (peer->enet) {
            pt_link link = meter_figures(agent->tap->meter, peer->enet);
            peer_store_link(agent, peer, &link);
        }
    }
}
