#include "wrap/server_process.h"

#include "os/inspect.h"
#include "os/signal.h"

enum {
    MAX_CHILDREN = 64,
    DAEMON_START_MS = 30000 /* for a server that its first process left behind to open a socket */
};

static bool uses_a_socket(const wrap *state, int pid)
{
    for (const server_socket *socket = state->sockets; socket < state->sockets + SHIM_MAX_SOCKETS;
         socket++)
        if (socket->followed.follower && (!pid || socket->shared->pid == pid))
            return true;
    return false;
}

/* A server that goes into the background exits with 0 at first, so its later status is the real
 * one. */
bool server_process_collect(server_process *self, const wrap *state)
{
    bool any = false;
    for (os_child_exit ended; self->is_child && os_child_collect(&ended); any = true) {
        bool succeeded = self->exited_ms && !self->exit.status && !self->exit.signal;
        if (ended.pid == self->pid || (succeeded && uses_a_socket(state, ended.pid)))
            self->exit = ended;
        if (ended.pid == self->pid)
            self->exited_ms = state->now_ms;
    }
    return any;
}

bool server_process_is_running(server_process *self, const wrap *state)
{
    if (!self->is_child)
        return os_process_is_running(self->pid) || uses_a_socket(state, 0);
    if (!self->exited_ms)
        return true;
    int children[MAX_CHILDREN];
    size_t count = os_process_children(os_own_pid(), false, children, COUNT(children));
    bool may_be_starting = !state->saw_socket && !os_stop_requested() && !self->exit.status &&
                           !self->exit.signal && state->now_ms < self->exited_ms + DAEMON_START_MS;
    if (count == 0 || !(may_be_starting || uses_a_socket(state, 0)))
        return false;
    os_child_forward_to(children, count);
    return true;
}
