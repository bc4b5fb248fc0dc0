/* The session's status: its state, facts, tick time and totals. */
#ifndef AGENT_TABLES_STATUS_H
#define AGENT_TABLES_STATUS_H

#include "agent/core/state.h"

uint64_t status_uptime_ms(const pt_agent *agent);
void status_write(pt_writer *out, const pt_agent *agent, pt_role role);
void status_update(pt_agent *agent);
/* Exclude a peer from the totals before changing its state or link, and include it afterwards. */
void status_exclude(pt_agent *agent, const peer_row *peer);
void status_include(pt_agent *agent, const peer_row *peer);

#endif
