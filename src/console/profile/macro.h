/* Checks and expands a macro's `run` line. Variables are substituted after the line is split into
 * words, so a value can never become two arguments. */
#ifndef CONSOLE_PROFILE_MACRO_H
#define CONSOLE_PROFILE_MACRO_H

#include "base/words.h"

#define FORCE_FLAG "--force"

bool macro_check(const char *run, pt_error *error);
/* The number of arguments before those that $args takes; SIZE_MAX if it has no $args. */
size_t macro_rest_at(const char *run, pt_id selected);
/* $1 to $9 are the arguments, and $args is all that follow the highest one used. $peer is an extra
 * first argument, or the `selected` peer if there is no extra one. A --force in `run` is removed
 * and sets `force`; a substituted value never does. */
bool macro_expand(const char *run, char *const *args, size_t count, pt_id selected, words *out,
                  bool *force, pt_error *error);

#endif
