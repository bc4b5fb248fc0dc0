/* The table of commands that a game declares. */
#ifndef AGENT_COMMANDS_COMMANDS_H
#define AGENT_COMMANDS_COMMANDS_H

#include "agent/core/state.h"
#include "wire/command_defs.h"
#include "wire/usage.h"

typedef struct command_row {
    row base;
    command_def def;
    command_usage usage;
    pt_handler run;
    void *user;
} command_row;

const command_row *command_find(const pt_agent *agent, const char *name);
void command_write(pt_writer *out, const void *member, pt_role role);
void command_release(void *member);

#endif
