/* The session's status: its state, facts, freeze, tick time, CPU, memory and totals. */
#ifndef AGENT_TABLES_STATUS_H
#define AGENT_TABLES_STATUS_H

#include "agent/core/state.h"

uint64_t status_uptime_ms(const pt_agent *agent);
void status_write(pt_writer *out, const pt_agent *agent, pt_role role);
/* The same, with these in place of the session's facts. */
void status_write_with(pt_writer *out, const pt_agent *agent, pt_role role, const pairs *facts);
void status_start_process(pt_agent *agent, int pid);
void status_update(pt_agent *agent);
/* Subtracts a peer from the totals (-1) before its state or link changes, or adds it (+1) after. */
void status_count_peer(pt_agent *agent, const peer_row *peer, int sign);

#endif
