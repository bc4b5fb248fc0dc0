/* The agent's one worker thread, which does an open agent's disk work so that no tick waits. */
#ifndef AGENT_STORE_DISK_JOBS_H
#define AGENT_STORE_DISK_JOBS_H

#include "agent/store/store_file.h"
#include "peertop/agent.h"

/* Why disk_jobs_submit() gave false, for a person. */
#define DISK_JOB_REFUSED "the disk thread is too far behind, or cannot start"

typedef struct disk_jobs disk_jobs;

typedef struct disk_job {
    store_task task;
    json_t *args;
    bool wants_admin_list;
    /* Runs on the agent's thread, in disk_jobs_collect(). */
    void (*done)(pt_agent *agent, const struct disk_job *finished);
    /* May be NULL. Runs there too, before `done`: when the disk is late, and when the task has
     * succeeded with a warning. */
    void (*warn)(pt_agent *agent, uint64_t ticket, const char *text);
    uint64_t ticket; /* for those two: whom it was for */
    pt_id peer;

    bool ok;
    pt_error error;
    json_t *admin_list; /* store_list_admins() afterwards, if it was wanted */
    uint64_t asked_ms;
    struct disk_job *next, *asked_next;
} disk_job;

/* The store is the clerk's until it is dismissed. NULL if memory runs out. */
disk_jobs *disk_jobs_create(store *files);
/* Chores are done in order. It takes `args`, on failure too. False if too many are waiting, or
 * if the thread, which starts with the first chore, cannot. */
bool disk_jobs_submit(disk_jobs *self, const disk_job *wanted);
/* Calls `done` for those that are finished. With `wait`, for all. */
void disk_jobs_collect(disk_jobs *self, pt_agent *agent, bool wait);
/* True while a chore that was asked for seconds ago is not finished. */
bool disk_jobs_are_late(const disk_jobs *self);
void disk_jobs_destroy(disk_jobs *self);

#endif
