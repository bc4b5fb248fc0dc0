/* The session's desync reports: has them written, announces them, and sends them to consoles. */
#ifndef AGENT_REPORTS_REPORTS_H
#define AGENT_REPORTS_REPORTS_H

#include "agent/core/console_io.h"

/* Takes an ADMIN_GET_REPORT, which replaces that console's earlier one. */
void reports_take_query(pt_agent *agent, console *client, message *in);
/* Call it after publish(), so that reports get only the room that live data has left. */
void reports_send(pt_agent *agent);
/* Announces a report that has been written. With `wait`, it waits for one that is under way. */
void reports_update(pt_agent *agent, bool wait);
void reports_release(pt_agent *agent);

#endif
