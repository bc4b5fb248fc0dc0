#include "agent/tables/host_watch.h"

#include <stdlib.h>

#include "agent/tables/peer_row.h"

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

bool watch_covers(const pt_agent *agent, const ENetPeer *enet)
{
    return agent && enet && find_host(agent, enet->host);
}

peer_row **watch_slot(const pt_agent *agent, const ENetPeer *enet)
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
    *watch_slot(agent, peer->enet) = NULL;
    peer->enet = NULL;
    pt_link unknown = pt_link_unknown();
    peer_store_link(agent, peer, &unknown);
    peer_store_silence(agent, peer, 0);
}

void watch_attach(pt_agent *agent, peer_row *peer, ENetPeer *enet)
{
    watch_detach(agent, *watch_slot(agent, enet));
    peer->enet = enet;
    peer->connect_id = enet->connectID;
    *watch_slot(agent, enet) = peer;
    link_meter_follow(watch_monitor(agent, peer)->meter, enet, agent->now_ms);
}

bool watch_add_host(pt_agent *agent, ENetHost *host)
{
    watched_host *hosts = array_grow(agent->watched, agent->watched_count, sizeof *hosts);
    if (!hosts)
        return false;
    agent->watched = hosts;
    watched_host added = {.by_slot = calloc(host->peerCount, sizeof(peer_row *))};
    added.monitor = added.by_slot ? host_monitor_install(host) : NULL;
    if (!added.monitor) {
        free(added.by_slot);
        return false;
    }
    hosts[agent->watched_count++] = added;
    return true;
}

void watch_release(pt_agent *agent)
{
    for (size_t i = 0; i < agent->watched_count; i++) {
        host_monitor_remove(agent->watched[i].monitor);
        free(agent->watched[i].by_slot);
    }
    free(agent->watched);
}

void watch_note_end(const pt_agent *agent, peer_row *peer)
{
    if (!peer->enet || peer->enet->connectID == peer->connect_id || peer->join.link_ended)
        return;
    peer->join.link_ended = true;
    peer->join.timed_out =
        activity_timed_out(watch_monitor(agent, peer)->activity, peer->enet, peer->connect_id);
}

static void store_figures(pt_agent *agent, const host_monitor *source)
{
    for (peer_row *peer = first_row(agent, TABLE_PEERS); peer; peer = id_map_next(peer)) {
        if (!peer->enet || peer->enet->host != source->host)
            continue;
        watch_note_end(agent, peer); /* now, because the game may remove the peer much later */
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
