/* Runs another program. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include "base/words.h"

/* Runs the program that `arguments` names, without a shell, and waits for it. It inherits our
 * environment, with the NAME=VALUE entries of `variables` added or replaced. It has no terminal,
 * and Ctrl+C does not reach it. The error reads "could not start: CAUSE" or "failed: STATUS". */
bool os_process_run(const words *arguments, const words *variables, pt_error *error);

#endif
