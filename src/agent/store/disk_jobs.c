#include "agent/store/disk_jobs.h"

#include <stdlib.h>

#include "os/os.h"

enum { MAX_WAITING = 4096, LATE_MS = 2000 };

typedef struct queue {
    chore *first, *last;
} queue;

struct clerk {
    store *files;
    os_worker *thread;
    queue waiting, finished; /* both under the thread's lock */
    bool dismissed;
    /* The agent's thread's alone: the chores not yet collected, linked by `asked_next`. */
    size_t outstanding;
    chore *oldest, *newest, *first_not_late;
};

static void push(queue *line, chore *added)
{
    added->next = NULL;
    *(line->first ? &line->last->next : &line->first) = added;
    line->last = added;
}

static chore *pop(queue *line)
{
    chore *first = line->first;
    if (first)
        line->first = first->next;
    return first;
}

static void work(os_worker *thread, void *user)
{
    clerk *self = user;
    os_worker_lock(thread);
    while (self->waiting.first || !self->dismissed) {
        chore *next = pop(&self->waiting);
        if (!next) {
            os_worker_wait(thread);
            continue;
        }
        os_worker_unlock(thread);
        next->ok = next->task(self->files, next->given, &next->error);
        next->roll = next->ok && next->wants_roll ? store_roll(self->files) : NULL;
        os_worker_lock(thread);
        push(&self->finished, next);
        os_worker_wake(thread);
    }
    os_worker_unlock(thread);
}

clerk *clerk_hire(store *files)
{
    clerk *self = calloc(1, sizeof *self);
    if (self)
        self->files = files;
    return self;
}

/* Not before it is needed: a second thread makes the C library lock in every allocation and system
 * call of a game that had only one. */
static bool start_thread(clerk *self)
{
    if (!self->thread)
        self->thread = os_worker_start(work, self);
    return self->thread != NULL;
}

bool clerk_ask(clerk *self, const chore *wanted)
{
    bool taken = wanted->given && self->outstanding < MAX_WAITING && start_thread(self);
    chore *added = taken ? malloc(sizeof *added) : NULL;
    if (!added) {
        json_decref(wanted->given);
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

static void finish(clerk *self, pt_agent *agent, chore *finished)
{
    self->outstanding--;
    self->oldest = finished->asked_next;
    if (self->first_not_late == finished)
        self->first_not_late = finished->asked_next;
    if (finished->ok && *finished->error.text && finished->warn)
        finished->warn(agent, finished->ticket, finished->error.text);
    finished->done(agent, finished);
    json_decref(finished->given);
    json_decref(finished->roll);
    free(finished);
}

static void warn_of_late_chores(clerk *self, pt_agent *agent)
{
    for (chore *late; (late = self->first_not_late) && pt_now_ms() - late->asked_ms >= LATE_MS;) {
        self->first_not_late = late->asked_next;
        if (late->warn)
            late->warn(agent, late->ticket, "still waiting for the session's disk");
    }
}

void clerk_collect(clerk *self, pt_agent *agent, bool wait)
{
    while (self->outstanding) {
        os_worker_lock(self->thread);
        while (wait && !self->finished.first)
            os_worker_wait(self->thread);
        chore *next = pop(&self->finished);
        os_worker_unlock(self->thread);
        if (!next)
            break;
        finish(self, agent, next);
    }
    warn_of_late_chores(self, agent);
}

bool clerk_is_late(const clerk *self)
{
    return self->oldest != self->first_not_late;
}

void clerk_dismiss(clerk *self)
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
