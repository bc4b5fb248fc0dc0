/* What the last word of a half-typed command could become. */
#ifndef TUI_COMMANDS_COMPLETE_H
#define TUI_COMMANDS_COMPLETE_H

#include "console/commands/actions.h"

enum { COMPLETE_MAX = 200 }; /* candidates; more are left out */

/* Zeroed, it is empty. */
typedef struct completion {
    size_t start;     /* where that word starts in the line */
    words candidates; /* each as it should be typed, with quotes if it needs them */
} completion;

/* Free the candidates. */
completion complete_line(const profile *settings, const session_mirror *session, const char *line);
/* The values of a switch or an enum, in order; none for other kinds. Free them. */
words complete_choices(const setting_def *setting);

#endif
