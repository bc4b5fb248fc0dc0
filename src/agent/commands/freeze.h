/* The commands freeze, step and unfreeze. Each is confirmed by what the game's loop has done. */
#ifndef AGENT_COMMANDS_FREEZE_H
#define AGENT_COMMANDS_FREEZE_H

#include "agent/core/state.h"

/* Answers the open command once it has taken effect, and ends a freeze whose time is up. */
void freeze_update(pt_agent *agent);

#endif
