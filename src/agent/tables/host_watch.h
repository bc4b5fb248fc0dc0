/* The ENet hosts that the agent watches: which peers are theirs, and their link figures. */
#ifndef AGENT_TABLES_HOST_WATCH_H
#define AGENT_TABLES_HOST_WATCH_H

#include "agent/core/state.h"
#include "net/enet/host_monitor.h"

/* False if the host is already watched or memory runs out. */
bool watch_add_host(pt_agent *agent, ENetHost *host);
void watch_release(pt_agent *agent);
/* True if the ENet peer's host is watched. Either argument may be NULL. */
bool watch_covers(const pt_agent *agent, const ENetPeer *enet);
/* Where the row of such a peer is stored. It holds NULL if the peer has no row. */
peer_row **watch_slot(const pt_agent *agent, const ENetPeer *enet);
/* The monitor of the peer's host. `peer->enet` must not be NULL. */
host_monitor *watch_monitor(const pt_agent *agent, const peer_row *peer);
void watch_attach(pt_agent *agent, peer_row *peer, ENetPeer *enet);
/* Stops measuring the peer and clears its `enet`. Does nothing if either is NULL. */
void watch_detach(pt_agent *agent, peer_row *peer);
/* If ENet has ended the peer's connection, records whether that was a timeout. */
void watch_note_end(const pt_agent *agent, peer_row *peer);
/* Updates the monitors, and copies any new figures to the peers' rows. */
void watch_measure(pt_agent *agent);

#endif
