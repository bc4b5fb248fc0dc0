/* The agent's one worker thread, which does an open agent's disk work so that no tick waits. */
#ifndef AGENT_CLERK_H
#define AGENT_CLERK_H

#include "agent/store.h"

/* Why clerk_ask() gave false, for a person. */
#define CLERK_REFUSAL "the disk thread is too far behind, or cannot start"

typedef struct clerk clerk;

typedef struct chore {
    store_task task;
    json_t *given;
    bool wants_roll;
    /* Runs on the agent's thread, in clerk_collect(). */
    void (*done)(pt_agent *agent, const struct chore *finished);
    uint64_t ticket; /* for `done`: whom it was for */
    pt_id peer;

    bool ok;
    pt_error error;
    json_t *roll; /* store_roll() afterwards, if it was wanted */
    struct chore *next;
} chore;

/* The store is the clerk's until it is dismissed. NULL if memory runs out. */
clerk *clerk_hire(store *files);
/* Chores are done in order. It takes `given`, on failure too. False if too many are waiting, or
 * if the thread, which starts with the first chore, cannot. */
bool clerk_ask(clerk *self, const chore *wanted);
/* Calls `done` for those that are finished. With `wait`, for all. */
void clerk_collect(clerk *self, pt_agent *agent, bool wait);
void clerk_dismiss(clerk *self);

#endif
