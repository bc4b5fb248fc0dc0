/* The `:` commands that the dashboard runs itself, and never sends to the session. A game's command
 * with the same name is run with `:run NAME`. */
#ifndef TUI_COMMANDS_LOCAL_COMMANDS_H
#define TUI_COMMANDS_LOCAL_COMMANDS_H

#include "base/words.h"

typedef struct dashboard dashboard;

typedef struct local_command {
    const char *name, *usage, *help;
    size_t least, most; /* how many arguments it takes */
    /* If NULL, the command runs the key action with the same name. */
    bool (*run)(dashboard *self, const words *line, bool force, pt_error *error);
} local_command;

/* Ends with a row that has no name. */
extern const local_command local_commands[];
const local_command *local_command_find(const char *name);
/* Reports any error in the status message. */
void local_command_run(dashboard *self, const local_command *row, const words *line, bool force);

#endif
