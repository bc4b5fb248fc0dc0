/* Record types, and the agent's copy of each record. */
#ifndef AGENT_TABLES_RECORDS_H
#define AGENT_TABLES_RECORDS_H

#include "agent/core/state.h"

void type_row_write(pt_writer *out, const void *member, pt_role role);
void type_row_release(void *member);
void record_write(pt_writer *out, const void *member, pt_role role);
void record_release(void *member);

#endif
