/* A macro's `run` line. It is split into words first and its $variables are put in after, so that
 * a value can never become a second argument. */
#ifndef CONSOLE_MACRO_H
#define CONSOLE_MACRO_H

#include "base/words.h"

bool macro_check(const char *run, pt_error *error);
/* $1 to $9 are the arguments and $args all that follow the highest of those. $peer takes the first
 * argument ahead of them, or is the `selected` peer when there is no argument to spare. */
bool macro_expand(const char *run, char *const *args, size_t count, pt_id selected, words *out,
                  pt_error *error);

#endif
