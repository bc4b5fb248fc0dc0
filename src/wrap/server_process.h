/* The wrapped server's processes: when they have all gone, and with what status. */
#ifndef WRAP_SERVER_PROCESS_H
#define WRAP_SERVER_PROCESS_H

#include "os/child.h"
#include "wrap/state.h"

typedef struct server_process {
    int pid;       /* at first the command's, and later that of a daemon that it left behind */
    bool is_child; /* false for a server that was taken up again */
    uint64_t started_ms;
    uint64_t exited_ms; /* of `pid`, or 0 */
    os_child_exit exit;
} server_process;

/* Collects the children that have exited. True if one has. */
bool server_process_collect(server_process *self, uint64_t now_ms);
/* False once there is nothing left to follow. Remove the closed sockets first. */
bool server_process_is_running(server_process *self, const wrap *state);
/* The process that has a socket that is followed, which may be the child of a start script.
 * PT_NO_PROCESS if there is none. */
int server_process_serving(const server_process *self, const wrap *state);

#endif
