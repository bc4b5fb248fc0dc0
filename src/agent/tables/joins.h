/* The `join`, `leave` and `refused` events, for a game that does not raise its own. Each is
 * deferred to the next update, so that the game can raise it first. */
#ifndef AGENT_TABLES_JOINS_H
#define AGENT_TABLES_JOINS_H

#include "agent/core/state.h"

/* Queues a peer for the next update. Call it when a peer is added, or its state or name changes. */
void joins_queue(pt_agent *agent, peer_row *peer);
/* Call it just before the peer is copied to `agent->departed`. */
void joins_note_leaving(pt_agent *agent, peer_row *leaver);
/* If the game's event is a join or a leave, it replaces the agent's own and gets its details. */
void joins_note_game_event(pt_agent *agent, ring_entry *event);
void joins_announce_arrivals(pt_agent *agent);
void joins_announce_leavers(pt_agent *agent);

#endif
