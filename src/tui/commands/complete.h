/* Tab completion for the command line. */
#ifndef TUI_COMMANDS_COMPLETE_H
#define TUI_COMMANDS_COMPLETE_H

#include "tui/state/dashboard.h"

enum { COMPLETE_MAX = 200 }; /* any further candidates are left out */

typedef struct completion {
    size_t start;     /* where the word being completed starts in the line */
    words candidates; /* each as it should be typed, with quotes if it needs them */
} completion;

/* Whether the session's command is only for peertop's own use, and so is never shown. */
bool complete_is_internal(const command_def *command);
/* Completes the last word of `line`. The caller frees the candidates. */
completion complete_line(const dashboard *dash, const char *line);
/* The values of a boolean or enum setting, in order; none for others. The caller frees them. */
words complete_choices(const setting_def *setting);

#endif
