/* The commands and settings that a session offers, as the agent and the mirror both store them. */
#ifndef WIRE_COMMAND_DEFS_H
#define WIRE_COMMAND_DEFS_H

#include "wire/admin.h"

typedef struct command_def {
    char *name, *usage, *help;
    char *unavailable; /* why the session cannot do it; NULL if it can */
    pt_role role;
    bool destructive;
} command_def;

typedef struct setting_def {
    pt_field field;
    char *help;
    char *read_only; /* why it cannot be changed; NULL if it can */
    pt_role role;
    pt_value value;
    pt_value pending; /* PT_NONE if no change is pending */
    char *when;       /* when the pending value takes effect */
} setting_def;

/* These write the keys of an ADMIN_COMMAND or an ADMIN_SETTING message. */
void command_def_write(draft out, const command_def *command);
void setting_def_write(draft out, const setting_def *setting);
void command_def_release(command_def *command);
void setting_def_release(setting_def *setting);

#endif
