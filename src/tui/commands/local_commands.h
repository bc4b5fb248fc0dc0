/* The `:` commands that the dashboard runs itself, and never sends to the session. */
#ifndef TUI_COMMANDS_LOCAL_COMMANDS_H
#define TUI_COMMANDS_LOCAL_COMMANDS_H

#include "base/words.h"

typedef struct dashboard dashboard;

typedef struct local_command {
    const char *name, *usage, *help;
    size_t least, most; /* how many arguments it takes */
    /* If NULL, the command runs the key action with the same name. */
    bool (*run)(dashboard *self, const words *line, bool force, pt_error *error);
    /* In place of `run`: it gets the rest of the line as it was typed, with its quotes. */
    bool (*run_text)(dashboard *self, const char *text, pt_error *error);
    /* Optional: appends the completions of its argument to an empty buffer, separated by commas. */
    void (*choices)(const dashboard *self, buffer *out);
    /* It hides a macro or a game's command of the same name, which then needs `:run NAME`. Leave
     * this off in a new row, or that line would change its meaning. */
    bool reserved;
} local_command;

/* Ends with a row that has no name. */
extern const local_command local_commands[];
/* NULL if a macro or the session has the name, unless it is reserved or typed as `::NAME`. */
const local_command *local_command_find(const dashboard *self, const char *name);
/* Reports any error in the status message. */
void local_command_run(dashboard *self, const local_command *row, const words *line, bool force);
/* The same for a row with `run_text`, given the whole line. */
void local_command_run_text(dashboard *self, const local_command *row, const char *line);

#endif
