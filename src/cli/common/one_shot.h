/* Sending one command to a session, and waiting for how it ends. */
#ifndef CLI_COMMON_ONE_SHOT_H
#define CLI_COMMON_ONE_SHOT_H

#include "cli/common/connect.h"

typedef struct errand {
    visit visit;
    request wanted;
    bool ended;
    outcome result;
    pt_error answer;
} errand;

/* Connects with a prepared visit, sends `wanted`, and waits. It prints why unless the status is
 * STATUS_DONE, and then leaves the session's words in `answer`. */
exit_status errand_run(errand *self);
void errand_end(errand *self);

#endif
