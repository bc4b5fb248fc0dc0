/* The table of settings that a game declares, with their values. */
#ifndef AGENT_COMMANDS_SETTINGS_H
#define AGENT_COMMANDS_SETTINGS_H

#include "agent/core/state.h"
#include "wire/command_defs.h"

typedef struct setting_row {
    row base;
    setting_def def;
    pt_handler change;
    const int *variable; /* the game's own variable, or NULL */
    void *user;
} setting_row;

setting_row *setting_find(const pt_agent *agent, const char *name);
/* Copies the current value of each setting that is bound to a variable of the game's. */
void settings_read_variables(pt_agent *agent);
void setting_write(pt_writer *out, const void *member, pt_role role);
void setting_release(void *member);

#endif
