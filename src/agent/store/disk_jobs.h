/* The agent's one worker thread, which does an open agent's disk work so that no tick waits. */
#ifndef AGENT_STORE_DISK_JOBS_H
#define AGENT_STORE_DISK_JOBS_H

#include "agent/store/store.h"

/* Why clerk_ask() gave false, for a person. */
#define CLERK_REFUSAL "the disk thread is too far behind, or cannot start"

typedef struct clerk clerk;

typedef struct chore {
    store_task task;
    json_t *given;
    bool wants_roll;
    /* Runs on the agent's thread, in clerk_collect(). */
    void (*done)(pt_agent *agent, const struct chore *finished);
    /* May be NULL. Runs there too, before `done`: when the disk is late, and when the task has
     * succeeded with a warning. */
    void (*warn)(pt_agent *agent, uint64_t ticket, const char *text);
    uint64_t ticket; /* for those two: whom it was for */
    pt_id peer;

    bool ok;
    pt_error error;
    json_t *roll; /* store_roll() afterwards, if it was wanted */
    uint64_t asked_ms;
    struct chore *next, *asked_next;
} chore;

/* The store is the clerk's until it is dismissed. NULL if memory runs out. */
clerk *clerk_hire(store *files);
/* Chores are done in order. It takes `given`, on failure too. False if too many are waiting, or
 * if the thread, which starts with the first chore, cannot. */
bool clerk_ask(clerk *self, const chore *wanted);
/* Calls `done` for those that are finished. With `wait`, for all. */
void clerk_collect(clerk *self, pt_agent *agent, bool wait);
/* True while a chore that was asked for seconds ago is not finished. */
bool clerk_is_late(const clerk *self);
void clerk_dismiss(clerk *self);

#endif
