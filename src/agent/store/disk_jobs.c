#include "agent/store/disk_jobs.h"

#include <stdlib.h>

#include "agent/store/store_admins.h"
#include "os/os.h"

enum { MAX_WAITING = 4096, LATE_MS = 2000 };

typedef struct queue {
    disk_job *first, *last;
} queue;

struct disk_jobs {
    store *files;
    os_worker *thread;
    queue waiting, finished; /* both under the thread's lock */
    bool dismissed;
    /* The agent's thread's alone: the chores not yet collected, linked by `asked_next`. */
    size_t outstanding;
    disk_job *oldest, *newest, *first_not_late;
};

static void push(queue *line, disk_job *added)
{
    added->next = NULL;
    *(line->first ? &line->last->next : &line->first) = added;
    line->last = added;
}

static disk_job *pop(queue *line)
{
    disk_job *first = line->first;
    if (first)
        line->first = first->next;
    return first;
}

static void work(os_worker *thread, void *user)
{
    disk_jobs *self = user;
    os_worker_lock(thread);
    while (self->waiting.first || !self->dismissed) {
        disk_job *next = pop(&self->waiting);
        if (!next) {
            os_worker_wait(thread);
            continue;
        }
        os_worker_unlock(thread);
        next->ok = next->task(self->files, next->args, &next->error);
        next->admin_list =
            next->ok && next->wants_admin_list ? store_list_admins(self->files) : NULL;
        os_worker_lock(thread);
        push(&self->finished, next);
        os_worker_wake(thread);
    }
    os_worker_unlock(thread);
}

disk_jobs *disk_jobs_create(store *files)
{
    disk_jobs *self = calloc(1, sizeof *self);
    if (self)
        self->files = files;
    return self;
}

/* Not before it is needed: a second thread makes the C library lock in every allocation and system
 * call of a game that had only one. */
static bool start_thread(disk_jobs *self)
{
    if (!self->thread)
        self->thread = os_worker_start(work, self);
    return self->thread != NULL;
}

bool disk_jobs_submit(disk_jobs *self, const disk_job *wanted)
{
    bool taken = wanted->args && self->outstanding < MAX_WAITING && start_thread(self);
    disk_job *added = taken ? malloc(sizeof *added) : NULL;
    if (!added) {
        json_decref(wanted->args);
        return false;
    }
    *added = *wanted;
    added->asked_ms = pt_now_ms();
    added->asked_next = NULL;
    *(self->outstanding++ ? &self->newest->asked_next : &self->oldest) = added;
    self->newest = added;
    if (!self->first_not_late)
        self->first_not_late = added;
    os_worker_lock(self->thread);
    push(&self->waiting, added);
    os_worker_wake(self->thread);
    os_worker_unlock(self->thread);
    return true;
}

static void finish(disk_jobs *self, pt_agent *agent, disk_job *finished)
{
    self->outstanding--;
    self->oldest = finished->asked_next;
    if (self->first_not_late == finished)
        self->first_not_late = finished->asked_next;
    if (finished->ok && *finished->error.text && finished->warn)
        finished->warn(agent, finished->ticket, finished->error.text);
    finished->done(agent, finished);
    json_decref(finished->args);
    json_decref(finished->admin_list);
    free(finished);
}

static void warn_of_late_jobs(disk_jobs *self, pt_agent *agent)
{
    for (disk_job *late;
         (late = self->first_not_late) && pt_now_ms() - late->asked_ms >= LATE_MS;) {
        self->first_not_late = late->asked_next;
        if (late->warn)
            late->warn(agent, late->ticket, "still waiting for the session's disk");
    }
}

void disk_jobs_collect(disk_jobs *self, pt_agent *agent, bool wait)
{
    while (self->outstanding) {
        os_worker_lock(self->thread);
        while (wait && !self->finished.first)
            os_worker_wait(self->thread);
        disk_job *next = pop(&self->finished);
        os_worker_unlock(self->thread);
        if (!next)
            break;
        finish(self, agent, next);
    }
    warn_of_late_jobs(self, agent);
}

bool disk_jobs_are_late(const disk_jobs *self)
{
    return self->oldest != self->first_not_late;
}

void disk_jobs_destroy(disk_jobs *self)
{
    if (self && self->thread) {
        os_worker_lock(self->thread);
        self->dismissed = true;
        os_worker_wake(self->thread);
        os_worker_unlock(self->thread);
        os_worker_join(self->thread);
    }
    free(self);
}
