/* Runs an alert's program. A row's values go in its environment, and no shell is involved, so a
 * player's name can never become an argument or a command. */
#ifndef CONSOLE_ALERTS_ALERT_EXEC_H
#define CONSOLE_ALERTS_ALERT_EXEC_H

#include "console/profile/profile.h"
#include "console/table/columns.h"
#include "os/workqueue.h"

/* A zeroed one has no programs running. */
typedef struct alert_exec {
    struct running_program {
        workqueue queue;             /* its one job starts the program and waits for it */
        char alert[PT_MAX_TEXT + 1]; /* its name, which may outlive the profile */
    } running[8];
} alert_exec;

/* Both report a failure as an event in the mirror. */
void alert_exec_start(alert_exec *self, const profile_alert *alert, const char *session,
                      session_mirror *mirror, const cell_source *at);
void alert_exec_reap(alert_exec *self, session_mirror *mirror);
/* Programs that are still running continue, and leave no zombie. */
void alert_exec_free(alert_exec *self);

/* Adds an "alert" event to the mirror. `peer` may be 0. */
void alert_note(session_mirror *mirror, pt_id peer, const char *format, ...) PT_PRINTF(3, 4);

#endif
