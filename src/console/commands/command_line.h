/* Splits a typed command into words. Free text at the end, such as a reason, becomes one word,
 * exactly as typed. */
#ifndef CONSOLE_COMMANDS_COMMAND_LINE_H
#define CONSOLE_COMMANDS_COMMAND_LINE_H

#include "console/commands/actions.h"

typedef struct command_line {
    words parts;
    bool force;  /* it had --force, which is removed from `parts` */
    bool quoted; /* its first argument was quoted */
} command_line;

/* Macros and the session's usage lines determine where free text starts; for a macro, so does
 * whether a peer is `selected`. If `settings` is NULL, there is no free text. Free `out->parts`
 * even after a failure. */
bool command_line_split(const char *text, const profile *settings, const session_mirror *session,
                        pt_id selected, command_line *out, pt_error *error);

#endif
