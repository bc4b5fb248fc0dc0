#include "wrap/diagnosis.h"

#include <inttypes.h>

#include "os/inspect.h"
#include "wrap/sockets.h"

#define USE_OTHER                                                                                  \
    "\"peertop tap --port N\" can watch it, and \"peertop gateway\" can also kick and ban"
#define USE_LIBRARY "wrap follows only ENet, unencrypted; any other server has to link libpeertop"

enum {
    MAX_PROCESSES = 256,
    INSPECT_FOR_MS = 60000,
    NO_SOCKET_MS = 5000,
    NOT_ENET_MS = 3000,
    MANY_DATAGRAMS = 100
};

static void report(wrap *self, buffer *summary, const char *advice)
{
    follow_session_problem(&self->session, buffer_text(summary), advice);
    buffer_free(summary);
}

static bool report_program(wrap *self, int pid)
{
    static const char *const kinds[] = {
        [OS_PROGRAM_STATIC] = "is statically linked",
        [OS_PROGRAM_OTHER_WORD_SIZE] =
            sizeof(void *) == 8 ? "is a 32-bit program" : "is a 64-bit program",
        [OS_PROGRAM_PRIVILEGED] = "runs with privileges of its own"};
    int pids[1 + MAX_PROCESSES] = {pid};
    size_t count = 1 + os_process_children(pid, true, pids + 1, MAX_PROCESSES);
    for (size_t i = pid == os_own_pid(); i < count; i++) {
        char name[OS_PROGRAM_NAME_SIZE];
        os_program_kind kind = os_process_program(pids[i], name);
        if (kind == OS_PROGRAM_ORDINARY)
            continue;
        buffer summary = {0};
        buffer_printf(&summary, "%s %s, so wrap cannot see its traffic", name, kinds[kind]);
        report(self, &summary, USE_OTHER);
        return true;
    }
    return false;
}

static void report_no_socket(wrap *self)
{
    buffer summary = {0};
    buffer others = {0};
    for (const server_socket *socket = self->sockets; socket < self->sockets + SHIM_MAX_SOCKETS;
         socket++)
        if (socket->inode)
            buffer_printf(&others, "%s%u", others.size ? ", " : "", socket->local.port);
    if (others.size)
        buffer_printf(&summary, "the server has no UDP socket on port %u, only on %s", self->port,
                      buffer_text(&others));
    else
        buffer_puts(&summary, "the server has no UDP socket that wrap can see, and so no ENet");
    report(self, &summary,
           others.size ? "Change --port, or leave it out"
                       : "Unless it is still starting, its start script may replace LD_PRELOAD, or "
                         "close descriptors and change user; or it may bypass the C library, as Go "
                         "does. " USE_OTHER);
    buffer_free(&others);
}

/* A server's info port also gets datagrams that are not ENet, so a few prove nothing while another
 * socket has had none. */
static const server_socket *find_other_protocol(const wrap *self)
{
    const server_socket *busiest = NULL;
    bool all_used = true;
    for (const server_socket *socket = self->sockets; socket < self->sockets + SHIM_MAX_SOCKETS;
         socket++) {
        if (!socket->followed.follower)
            continue;
        all_used &= socket->received > 0;
        if (socket->received && (!busiest || socket->received > busiest->received))
            busiest = socket;
    }
    if (!busiest || self->now_ms < busiest->first_datagram_ms + NOT_ENET_MS)
        return NULL;
    return all_used || busiest->received >= MANY_DATAGRAMS ? busiest : NULL;
}

void diagnosis_update(wrap *self, int pid)
{
    if (self->link->memory->too_many_sockets && !self->reported.too_many_sockets) {
        self->reported.too_many_sockets = true;
        follow_session_warn(&self->session, "follow",
                            "the server has over %d UDP sockets, and wrap does not follow the rest",
                            SHIM_MAX_SOCKETS);
    }
    if (!sockets_any_followed(self)) {
        uint64_t without_ms = self->now_ms - self->last_socket_ms;
        if (!self->reported.program && without_ms < INSPECT_FOR_MS)
            self->reported.program = report_program(self, pid);
        if (!self->session.has_problem && without_ms >= NO_SOCKET_MS) {
            self->reported.no_socket = true;
            report_no_socket(self);
        }
        return;
    }
    self->last_socket_ms = self->now_ms;
    if (self->reported.no_socket || self->reported.program) {
        self->reported.no_socket = self->reported.program = false;
        follow_session_clear_problem(&self->session);
        log_line(&self->session.log, PT_LOG_INFO,
                 "the server has now opened a UDP socket, which wrap follows");
    }
    if (self->saw_enet)
        return;
    const server_socket *other = self->session.has_problem ? NULL : find_other_protocol(self);
    if (other) {
        buffer summary = {0};
        buffer_printf(&summary,
                      "no ENet connection has been made in the %" PRIu64 " datagrams on port %u",
                      other->received + other->sent, other->local.port);
        report(self, &summary, "If players are connecting there, note that " USE_LIBRARY);
    }
}

void diagnosis_at_exit(wrap *self)
{
    if (self->saw_enet || self->session.has_problem)
        return;
    if (!self->link->memory->loaded)
        log_line(&self->session.log, PT_LOG_WARN,
                 "the server never loaded wrap's library, as a static or 32-bit program "
                 "cannot. " USE_OTHER);
    else
        log_line(&self->session.log, self->saw_socket ? PT_LOG_INFO : PT_LOG_WARN,
                 "the server exited before any ENet connection was seen. " USE_LIBRARY);
}
