/* Sends each console what has changed, most urgent first, within its window and a work budget. */
#ifndef AGENT_ADMIN_PUBLISH_H
#define AGENT_ADMIN_PUBLISH_H

#include "agent/core/console_io.h"

/* `tables` is a mask of TABLE_BIT() values, and replaces the console's subscription. */
void publish_subscribe(pt_agent *agent, console *to, unsigned tables);
void publish(pt_agent *agent);
/* Serves one console that is not among the agent's, with a budget of its own. False if that ran
 * out. */
bool publish_to(pt_agent *agent, console *to);

#endif
