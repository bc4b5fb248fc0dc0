/* Reads the folders of the user's own sessions on a worker thread, because the disk may stall. */
#ifndef CONSOLE_CLIENT_OWN_SESSIONS_H
#define CONSOLE_CLIENT_OWN_SESSIONS_H

#include "os/workqueue.h"
#include "storage/local_sessions.h"

/* How long a loop that does not serve the keyboard may block waiting for the result. */
enum { OWN_SESSIONS_WAIT_MS = 1000 };

typedef struct own_sessions {
    char only[PT_MAX_NAME + 1]; /* the name that was asked for; empty for all */
    local_session *items;       /* running or stopped, each named after its folder */
    size_t count;
} own_sessions;

/* Starts reading on an empty queue. If `only` is not NULL, it reads only that session. */
bool own_sessions_read(workqueue *queue, const char *only, pt_error *error);
/* Returns NULL until the reading has finished, and then the result, for own_sessions_free(). */
own_sessions *own_sessions_collect(workqueue *queue);
/* Frees an own_sessions. It has the type that workqueue_abandon() takes. */
void own_sessions_free(void *sessions);

#endif
