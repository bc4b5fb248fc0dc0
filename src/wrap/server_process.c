#include "wrap/server_process.h"

#include "os/inspect.h"
#include "os/signal.h"
#include "wrap/sockets.h"

enum {
    MAX_CHILDREN = 64,
    DAEMON_START_MS = 30000 /* for a server that its first process left behind to open a socket */
};

static bool has_followed_socket(const wrap *state, int pid)
{
    for (const server_socket *socket = state->sockets; socket < state->sockets + SHIM_MAX_SOCKETS;
         socket++)
        if (socket->followed.follower &&
            os_process_has_file(pid, socket->shared->descriptor, socket->inode))
            return true;
    return false;
}

int server_process_serving(const server_process *self, const wrap *state)
{
    for (const server_socket *socket = state->sockets; socket < state->sockets + SHIM_MAX_SOCKETS;
         socket++) {
        int pid = socket->followed.follower ? socket->shared->pid : 0;
        if (pid > 0 && os_process_has_file(pid, socket->shared->descriptor, socket->inode))
            return pid;
    }
    return has_followed_socket(state, self->pid) ? self->pid : PT_NO_PROCESS;
}

bool server_process_collect(server_process *self, uint64_t now_ms)
{
    bool any = false;
    for (os_child_exit ended; self->is_child && os_child_collect(&ended); any = true) {
        if (ended.pid != self->pid)
            continue;
        self->exit = ended;
        self->exited_ms = now_ms;
    }
    return any;
}

/* What a failed server leaves behind is not the server. But one that goes into the background exits
 * with 0 first, and a start script that is told to stop can die before its server. */
bool server_process_is_running(server_process *self, const wrap *state)
{
    if (!self->is_child)
        return os_process_is_running(self->pid) || sockets_any_followed(state);
    if (!self->exited_ms)
        return true;
    if ((self->exit.status || self->exit.signal) && !os_stop_requested())
        return false;
    int children[MAX_CHILDREN];
    size_t count = os_process_children(os_own_pid(), false, children, COUNT(children));
    bool may_be_starting = !state->saw_socket && !os_stop_requested() &&
                           state->now_ms < self->exited_ms + DAEMON_START_MS;
    if (count == 0 || !(may_be_starting || sockets_any_followed(state)))
        return false;
    for (size_t i = 0; i < count && self->exited_ms; i++) {
        if (has_followed_socket(state, children[i])) {
            self->pid = children[i];
            self->exited_ms = 0;
        }
    }
    os_child_forward_to(self->exited_ms ? children : &self->pid, self->exited_ms ? count : 1);
    return true;
}
