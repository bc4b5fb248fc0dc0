/* Sending one command to a session, and waiting for how it ends. */
#ifndef CLI_COMMON_ONE_SHOT_H
#define CLI_COMMON_ONE_SHOT_H

#include "cli/common/connect.h"

typedef struct one_shot {
    cli_connection visit;
    admin_command wanted;
    bool ended;
    outcome result;
    pt_error answer;
} one_shot;

/* Connects with a prepared visit, sends `wanted`, and waits. It prints why unless the status is
 * STATUS_DONE, and then leaves the session's words in `answer`. */
exit_status one_shot_run(one_shot *self);
void one_shot_end(one_shot *self);

#endif
