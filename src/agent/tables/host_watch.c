/* The watched ENet hosts: which of the roster's peers are theirs, and their link figures. */
#include <stdlib.h>

#include "agent/core/state.h"
#include "base/util.h"
#include "net/enet/enet_layout.h"

typedef struct watched_host {
    host_monitor *monitor;
    peer_row **by_slot;
} watched_host;

static watched_host *find_host(const pt_agent *agent, const ENetHost *host)
{
    for (size_t i = 0; i < agent->watched_count; i++)
        if (agent->watched[i].monitor->host == host)
            return &agent->watched[i];
    return NULL;
}

static bool is_watched(const pt_agent *agent, const ENetPeer *enet)
{
    return agent && enet && find_host(agent, enet->host);
}

static peer_row **slot_of(const pt_agent *agent, const ENetPeer *enet)
{
    return &find_host(agent, enet->host)->by_slot[enet->incomingPeerID];
}

host_monitor *watch_monitor(const pt_agent *agent, const peer_row *peer)
{
    return find_host(agent, peer->enet->host)->monitor;
}

void watch_detach(pt_agent *agent, peer_row *peer)
{
    if (!peer || !peer->enet)
        return;
    link_meter_forget(watch_monitor(agent, peer)->meter, peer->enet);
    *slot_of(agent, peer->enet) = NULL;
    peer->enet = NULL;
    pt_link unknown = pt_link_unknown();
    peer_store_link(agent, peer, &unknown);
    peer_store_silence(agent, peer, 0);
}

bool pt_agent_watch_host(pt_agent *agent, ENetHost *host)
{
    pt_error why;
    if (!agent || !host)
        return refuse(agent, "`host` is NULL");
    if (!layout_check_host(host, &why))
        return refuse(agent, "%s", why.text);
    watched_host *hosts = array_grow(agent->watched, agent->watched_count, sizeof *hosts);
    if (!hosts)
        return refuse(agent, "out of memory");
    agent->watched = hosts;
    watched_host added = {.by_slot = calloc(host->peerCount, sizeof(peer_row *))};
    added.monitor = added.by_slot ? host_monitor_install(host) : NULL;
    if (!added.monitor) {
        free(added.by_slot);
        return refuse(agent, "an agent already watches that host, or memory ran out");
    }
    hosts[agent->watched_count++] = added;
    return simulate_add_command(agent);
}

void watch_release(pt_agent *agent)
{
    for (size_t i = 0; i < agent->watched_count; i++) {
        host_monitor_remove(agent->watched[i].monitor);
        free(agent->watched[i].by_slot);
    }
    free(agent->watched);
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
    watch_detach(agent, *slot_of(agent, enet));
    peer->enet = enet;
    peer->connect_id = enet->connectID;
    *slot_of(agent, enet) = peer;
    link_meter_follow(watch_monitor(agent, peer)->meter, enet, agent->now_ms);
    return peer->base.entry.id;
}

void watch_note_end(const pt_agent *agent, peer_row *peer)
{
    if (!peer->enet || peer->enet->connectID == peer->connect_id || peer->join.link_ended)
        return;
    peer->join.link_ended = true;
    peer->join.timed_out =
        activity_timed_out(watch_monitor(agent, peer)->activity, peer->enet, peer->connect_id);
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
    if (id && event->type == ENET_EVENT_TYPE_DISCONNECT)
        pt_agent_remove_peer(agent, id);
    return id;
}

pt_id pt_agent_id_of(const pt_agent *agent, const ENetPeer *enet)
{
    const peer_row *peer = is_watched(agent, enet) ? *slot_of(agent, enet) : NULL;
    return peer ? peer->base.entry.id : 0;
}

ENetPeer *pt_agent_enet_peer(const pt_agent *agent, pt_id id)
{
    const peer_row *peer = agent ? peer_find(agent, id) : NULL;
    return peer ? peer->enet : NULL;
}

static void store_figures(pt_agent *agent, const host_monitor *source)
{
    for (peer_row *peer = id_map_first(&agent->tables[TABLE_PEERS].by_id); peer;
         peer = id_map_next(peer)) {
        if (!peer->enet || peer->enet->host != source->host)
            continue;
        watch_note_end(agent, peer); /* the game may remove it much later */
        pt_link link = link_meter_figures(source->meter, peer->enet);
        peer_store_link(agent, peer, &link);
        peer_store_silence(agent, peer, activity_silence_ms(source->activity, peer->enet));
    }
}

void watch_measure(pt_agent *agent)
{
    for (size_t i = 0; i < agent->watched_count; i++)
        if (host_monitor_update(agent->watched[i].monitor, agent->now_ms))
            store_figures(agent, agent->watched[i].monitor);
}
