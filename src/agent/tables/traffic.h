/* The traffic table: what the game has counted by packet kind, record type and field, as rates. */
#ifndef AGENT_TABLES_TRAFFIC_H
#define AGENT_TABLES_TRAFFIC_H

#include "agent/core/state.h"
#include "wire/record_type.h"

/* False if memory runs out. `type` must last until traffic_remove_type(). */
bool traffic_add_type(pt_agent *agent, size_t number, const record_type *type);
void traffic_remove_type(pt_agent *agent, size_t number);
/* Call it when a peer's link figures arrive. True if its rate of updates has changed. */
bool traffic_note_link(pt_agent *agent, peer_row *peer);
void traffic_update(pt_agent *agent);
void traffic_write(pt_writer *out, const void *member, pt_role role);
void traffic_release(pt_agent *agent);

#endif
