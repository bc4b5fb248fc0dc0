/* Finds a ban by address or account, so that a join costs the same however many bans there are. */
#ifndef AGENT_MODERATION_BAN_INDEX_H
#define AGENT_MODERATION_BAN_INDEX_H

#include "agent/tables/stored_rows.h"

/* stored_row_unlink() takes the ban out again. */
void ban_index_add(pt_agent *agent, stored_row *ban);
/* Returns the longest-lasting ban of the address or the account, or NULL. Either may be "". */
const stored_row *ban_index_find(const pt_agent *agent, const char *address, const char *account);

#endif
