/* The console that feeds the session's history. It has no connection and is not among the agent's
 * consoles: once a second its messages are queued for the thread that writes them. */
#ifndef AGENT_ADMIN_HISTORY_CONSOLE_H
#define AGENT_ADMIN_HISTORY_CONSOLE_H

#include "agent/core/state.h"
#include "history/ring_writer.h"

/* Takes ownership of `folder`, unless it returns false because memory ran out. */
bool history_console_open(pt_agent *agent, char *folder, ring_limits limits);
/* These two do nothing unless it is open. */
void history_console_update(pt_agent *agent);
/* Adds a last moment, and waits a short time at most for it to be written. */
void history_console_close(pt_agent *agent);

#endif
