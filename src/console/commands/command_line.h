/* Splits a typed command into words. Where a command ends in free text, such as a reason, that is
 * one word, exactly as it was typed. */
#ifndef CONSOLE_COMMANDS_COMMAND_LINE_H
#define CONSOLE_COMMANDS_COMMAND_LINE_H

#include "console/commands/actions.h"

typedef struct command_line {
    words parts;
    bool force;  /* it had --force, which is not among the parts */
    bool quoted; /* quotes show where its first argument ends */
} command_line;

/* The profile's macros and the session's usage lines say where free text starts; a macro's also
 * depends on whether a peer is `selected`. Free the parts either way. */
bool command_line_split(const char *text, const profile *settings, const session_mirror *session,
                        pt_id selected, command_line *out, pt_error *error);
/* The same for a command that has no free text. */
bool command_line_split_words(const char *text, command_line *out, pt_error *error);

#endif
