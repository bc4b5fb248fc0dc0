#include "agent/clerk.h"

#include <stdlib.h>

#include "base/os.h"

enum { MAX_WAITING = 4096 };

typedef struct queue {
    chore *first, *last;
} queue;

struct clerk {
    store *files;
    os_worker *thread;
    queue waiting, finished; /* both under the thread's lock */
    bool dismissed;
    size_t outstanding; /* the agent's thread alone counts these */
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
    self->outstanding++;
    os_worker_lock(self->thread);
    push(&self->waiting, added);
    os_worker_wake(self->thread);
    os_worker_unlock(self->thread);
    return true;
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
            return;
        self->outstanding--;
        next->done(agent, next);
        json_decref(next->given);
        json_decref(next->roll);
        free(next);
    }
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
