/* Simulated latency, jitter and loss on one peer's link, and the `simulate` command. */
#ifndef AGENT_COMMANDS_SIMULATE_H
#define AGENT_COMMANDS_SIMULATE_H

#include "peertop/agent.h"

/* Declares the command, unless one of that name exists. */
bool simulate_add_command(pt_agent *agent);

#endif
