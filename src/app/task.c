#include "app/task.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "os/clock.h"

struct task {
    atomic_int holders; /* the owner and the thread */
    atomic_bool done;
    void (*run)(void *data);
    void (*release)(void *data);
    void *data;
};

static void destroy(task *self)
{
    self->release(self->data);
    free(self);
}

static void *run_task(void *started)
{
    task *self = started;
    self->run(self->data);
    self->done = true;
    task_release(self);
    return NULL;
}

task *task_start(void (*run)(void *data), void (*release)(void *data), void *data, pt_error *error)
{
    task *self = xcheck(malloc(sizeof *self));
    sigset_t all, before;
    pthread_t thread;
    *self = (task){.holders = 2, .run = run, .release = release, .data = data};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&thread, NULL, run_task, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause != 0) {
        error_set(error, "cannot start a thread: %s", strerror(cause));
        destroy(self);
        return NULL;
    }
    pthread_detach(thread);
    return self;
}

void *task_data(const task *self)
{
    return self->data;
}

bool task_done(const task *self)
{
    return self->done;
}

bool task_wait(const task *self, uint64_t timeout_ms)
{
    uint64_t began_us = os_monotonic_us();
    while (!self->done && (os_monotonic_us() - began_us) / 1000 < timeout_ms)
        os_sleep_ms(1);
    return self->done;
}

void task_release(task *self)
{
    if (self && --self->holders == 0)
        destroy(self);
}
