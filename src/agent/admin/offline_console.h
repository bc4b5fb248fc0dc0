/* The one console of an offline agent. It has no connection: its frames go to a function. */
#ifndef AGENT_ADMIN_OFFLINE_CONSOLE_H
#define AGENT_ADMIN_OFFLINE_CONSOLE_H

#include "agent/core/console_io.h"

/* Adds it to the agent's consoles, and welcomes it. False if memory runs out. */
bool offline_console_open(pt_agent *agent, frame_writer write, void *user);
/* Sends all that has changed, however much that is. */
void offline_console_update(pt_agent *agent);
void offline_console_close(pt_agent *agent);

#endif
