/* Reads the folders of the user's own sessions off the loop, because their disk may stall. */
#ifndef CONSOLE_CLIENT_OWN_SESSIONS_H
#define CONSOLE_CLIENT_OWN_SESSIONS_H

#include "app/task.h"
#include "storage/local_sessions.h"

/* How long a loop that serves no keys waits for them before it goes on. */
enum { OWN_SESSIONS_WAIT_MS = 1000 };

typedef struct own_sessions {
    char only[PT_MAX_NAME + 1]; /* the name that was asked for; empty for all */
    local_session *items;       /* that run or have run, each under its folder's name */
    size_t count;
} own_sessions;

/* The task's data is an own_sessions. `only` may be NULL. */
task *own_sessions_read(const char *only, pt_error *error);

#endif
