/* One row of the peer table: finding, updating and encoding it. */
#ifndef AGENT_TABLES_PEER_ROW_H
#define AGENT_TABLES_PEER_ROW_H

#include "agent/core/state.h"

static inline peer_row *peer_find(const pt_agent *agent, pt_id id)
{
    return table_find(&agent->tables[TABLE_PEERS], id);
}

/* Also looks among the peers that left recently. */
peer_row *peer_present_or_departed(pt_agent *agent, pt_id id);
/* Finds the peer that a public function was given. If there is none, or the agent is NULL, it
 * refuses the call and returns NULL. */
#define require_peer(agent, id) require_peer_in(agent, __func__, id)
peer_row *require_peer_in(pt_agent *agent, const char *function, pt_id id);
/* Marks the row to be sent if `changed`. Returns true, for a setter to return. */
bool peer_touch_if(pt_agent *agent, const peer_row *peer, bool changed);
bool peer_store_link(pt_agent *agent, peer_row *peer, const pt_link *link);
void peer_store_silence(pt_agent *agent, peer_row *peer, uint32_t silence_ms);
/* The next update checks the queued peers against the bans. */
void peer_queue_ban_check(pt_agent *agent, peer_row *peer);
void peer_cancel_ban_check(pt_agent *agent, peer_row *peer);
void peer_write(pt_writer *out, const void *member, pt_role role);
void peer_release(void *member);

#endif
