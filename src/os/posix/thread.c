#include "os/thread.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

struct os_thread {
    pthread_t id;
    void (*run)(void *user);
    void *user;
};

struct os_mutex {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

static void *thread_main(void *thread)
{
    os_thread *self = thread;
    self->run(self->user);
    return NULL;
}

os_thread *os_thread_start(void (*run)(void *user), void *user)
{
    os_thread *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (os_thread){.run = run, .user = user};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&self->id, NULL, thread_main, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause == 0)
        return self;
    free(self);
    errno = cause;
    return NULL;
}

void os_thread_join(os_thread *self)
{
    pthread_join(self->id, NULL);
    free(self);
}

void os_thread_detach(os_thread *self)
{
    pthread_detach(self->id);
    free(self);
}

os_mutex *os_mutex_create(void)
{
    os_mutex *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&self->mutex, NULL);
    return self;
}

void os_mutex_destroy(os_mutex *self)
{
    if (!self)
        return;
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->mutex);
    free(self);
}

void os_mutex_lock(os_mutex *self)
{
    pthread_mutex_lock(&self->mutex);
}

void os_mutex_unlock(os_mutex *self)
{
    pthread_mutex_unlock(&self->mutex);
}

bool os_mutex_wait(os_mutex *self, uint64_t deadline_ms)
{
    if (deadline_ms == OS_FOREVER)
        return pthread_cond_wait(&self->changed, &self->mutex) == 0;
    struct timespec deadline = {.tv_sec = (time_t)(deadline_ms / 1000),
                                .tv_nsec = (long)(deadline_ms % 1000) * 1000000};
    return pthread_cond_timedwait(&self->changed, &self->mutex, &deadline) == 0;
}

void os_mutex_notify(os_mutex *self)
{
    pthread_cond_broadcast(&self->changed);
}
