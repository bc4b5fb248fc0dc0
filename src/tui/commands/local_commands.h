/* The commands of the `:` line that are for the dashboard, and never reach the session. A game's
 * command of the same name is run with `:run NAME`. */
#ifndef TUI_COMMANDS_LOCAL_COMMANDS_H
#define TUI_COMMANDS_LOCAL_COMMANDS_H

#include "base/words.h"

typedef struct dashboard dashboard;

typedef struct own_command {
    const char *name, *usage, *help;
    size_t least, most; /* arguments */
    /* NULL for a word that does what the key of the same name does. */
    bool (*run)(dashboard *self, const words *line, bool force, pt_error *error);
} own_command;

/* Ends with a row that has no name. */
extern const own_command own_commands[];
const own_command *own_command_find(const char *name);
/* Whatever happens, the notice says so. */
void own_command_run(dashboard *self, const own_command *row, const words *line, bool force);

#endif
