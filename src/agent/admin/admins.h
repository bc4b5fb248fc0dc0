/* Who may administer the session, and the `invite` and `revoke` commands. */
#ifndef AGENT_ADMIN_ADMINS_H
#define AGENT_ADMIN_ADMINS_H

#include "agent/core/console_io.h"

/* Loads the admin table from the store, and declares the two commands. */
bool admins_open(pt_agent *agent, pt_error *error);
/* Replaces the admin table with a list from store_list_admins(). */
void admins_replace(pt_agent *agent, const json_t *admin_list);
/* Removes expired invites, and fills the table again if it is incomplete. */
void admins_update(pt_agent *agent);
/* Disconnects the consoles whose admin has been revoked, renamed or given another role. */
void admins_enforce(pt_agent *agent);
/* Tells a console why it is refused, audits that, and disconnects it. */
void admins_deny(pt_agent *agent, console *client, const char *text);

#endif
