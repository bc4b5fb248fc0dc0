/* The rows that each console has on screen. They are sent first, and those peers probed most. */
#ifndef AGENT_ADMIN_VISIBLE_ROWS_H
#define AGENT_ADMIN_VISIBLE_ROWS_H

#include "agent/core/console_io.h"

/* Handles an ADMIN_FOCUS message. */
void visible_rows_read(pt_agent *agent, console *client, message *in);
void visible_rows_clear(pt_agent *agent, console *client);

#endif
