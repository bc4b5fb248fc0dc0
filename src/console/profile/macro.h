/* A macro's `run` line. It is split into words first and its $variables are put in after, so that
 * a value can never become a second argument. */
#ifndef CONSOLE_PROFILE_MACRO_H
#define CONSOLE_PROFILE_MACRO_H

#include "base/words.h"

#define FORCE_FLAG "--force"

bool macro_check(const char *run, pt_error *error);
/* How many arguments come before those that $args stands for; SIZE_MAX if it has no $args. */
size_t macro_rest_at(const char *run, pt_id selected);
/* $1 to $9 are the arguments and $args all that follow the highest of those. $peer takes the first
 * argument ahead of them, or is the `selected` peer when there is no argument to spare. Sets
 * `force` if the line itself has that flag, which is left out; a value is never taken for it. */
bool macro_expand(const char *run, char *const *args, size_t count, pt_id selected, words *out,
                  bool *force, pt_error *error);

#endif
