/* Accepts and closes the consoles' connections, and routes the messages that they send. */
#ifndef AGENT_ADMIN_CONSOLES_H
#define AGENT_ADMIN_CONSOLES_H

#include "peertop/agent.h"

void consoles_poll(pt_agent *agent);
/* Closes the connections that are broken, or whose handshake has timed out. */
void consoles_sweep(pt_agent *agent);

#endif
