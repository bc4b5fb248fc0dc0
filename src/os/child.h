/* Runs a program as if the user had started it in our place: it keeps our terminal, gets our
 * signals, and its exit status becomes ours. There is one at a time. */
#ifndef OS_CHILD_H
#define OS_CHILD_H

#include "base/words.h"

enum { OS_CHILD_NOT_EXECUTABLE = 126, OS_CHILD_NOT_FOUND = 127 }; /* as a shell exits */

/* `variables` is as for os_process_run(). Processes that the child leaves behind become our own
 * children. If we crash, we close all but the standard streams and wait for it, because our death
 * could make a shell or a terminal end it. Returns its id, or else minus the status to exit with.
 */
int os_child_start(const words *arguments, const words *variables, pt_error *error);

typedef struct os_child_exit {
    int pid;
    int status; /* if `signal` is 0 */
    int signal;
} os_child_exit;

/* Collects one child that has exited. False if none has. */
bool os_child_collect(os_child_exit *out);
/* Sets who gets our signals from now on. If we have been sent SIGTERM, those that are new to the
 * list get it at once. */
void os_child_forward_to(const int *pids, size_t count);
/* Ends this process by the signal that ended the child, without a core dump. */
void os_child_imitate_signal(int number);

#endif
