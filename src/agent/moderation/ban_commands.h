/* The `ban` and `unban` commands. Neither takes effect until it is saved to disk. */
#ifndef AGENT_MODERATION_BAN_COMMANDS_H
#define AGENT_MODERATION_BAN_COMMANDS_H

#include "peertop/agent.h"

bool ban_commands_add(pt_agent *agent, pt_error *error);

#endif
