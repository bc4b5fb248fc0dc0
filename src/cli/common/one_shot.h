/* Sends one command to a session, and waits for its result. */
#ifndef CLI_COMMON_ONE_SHOT_H
#define CLI_COMMON_ONE_SHOT_H

#include "cli/common/connect.h"

typedef struct one_shot {
    cli_connection connection;
    admin_command command;
    bool ended;
    outcome result;
    pt_error answer;
} one_shot;

/* Connects, sends `command` and waits. `connection` must be prepared. On STATUS_DONE the session's
 * reply is in `answer`; on any other status the error has been printed. */
exit_status one_shot_run(one_shot *self);
void one_shot_end(one_shot *self);

#endif
