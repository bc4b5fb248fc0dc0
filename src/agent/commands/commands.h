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
    bool yields, yields_alone; /* see commands_add_yielding() */
} command_row;

const command_row *command_find(const pt_agent *agent, const char *name);
/* Adds owners' commands that give way to a game's own. The last can go alone; if the game takes the
 * name of any other, or needs the room, all go. False only if memory runs out. */
bool commands_add_yielding(pt_agent *agent, const pt_command *commands, size_t count, void *user,
                           pt_error *error);
void command_write(pt_writer *out, const void *member, pt_role role);
void command_release(void *member);

#endif
