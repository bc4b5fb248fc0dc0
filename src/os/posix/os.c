#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/util.h"

uint64_t os_monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t pt_now_ms(void)
{
    return os_monotonic_us() / 1000;
}

int64_t os_wall_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void os_sleep_ms(unsigned ms)
{
    struct timespec span = {.tv_sec = ms / 1000, .tv_nsec = (long)(ms % 1000) * 1000000};
    nanosleep(&span, NULL);
}

void os_format_time(int64_t wall_ms, char out[OS_TIME_SIZE])
{
    wall_ms = wall_ms < 0 ? 0 : MIN(wall_ms, OS_LAST_WALL_MS);
    time_t seconds = (time_t)(wall_ms / 1000);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    size_t size = strftime(out, OS_TIME_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(out + size, OS_TIME_SIZE - size, ".%03dZ", (int)(wall_ms % 1000));
}

static char *xdg_dir(const char *variable, const char *under_home, pt_error *error)
{
    const char *base = getenv(variable);
    const char *home = getenv("HOME");
    char *path = NULL;
    if (base && base[0] == '/')
        path = text_format("%s/peertop", base);
    else if (home && home[0])
        path = text_format("%s/%s/peertop", home, under_home);
    if (!path)
        error_set(error, "cannot tell where to keep peertop's files: set HOME or %s", variable);
    return path;
}

char *os_config_dir(pt_error *error)
{
    return xdg_dir("XDG_CONFIG_HOME", ".config", error);
}

char *os_state_dir(pt_error *error)
{
    return xdg_dir("XDG_STATE_HOME", ".local/state", error);
}

void os_close_on_exec(int descriptor)
{
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

struct os_worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void (*run)(os_worker *self, void *user);
    void *user;
    atomic_bool ended;
};

static void *run_worker(void *started)
{
    os_worker *self = started;
    self->run(self, self->user);
    self->ended = true;
    return NULL;
}

os_worker *os_worker_start(void (*run)(os_worker *self, void *user), void *user)
{
    os_worker *self = malloc(sizeof *self);
    pthread_condattr_t monotonic;
    sigset_t all;
    sigset_t before;
    if (!self)
        return NULL;
    *self = (os_worker){.lock = PTHREAD_MUTEX_INITIALIZER, .run = run, .user = user};
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&self->thread, NULL, run_worker, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        return self;
    free(self);
    return NULL;
}

void os_worker_lock(os_worker *self)
{
    pthread_mutex_lock(&self->lock);
}

void os_worker_unlock(os_worker *self)
{
    pthread_mutex_unlock(&self->lock);
}

void os_worker_wait(os_worker *self)
{
    pthread_cond_wait(&self->changed, &self->lock);
}

void os_worker_wait_ms(os_worker *self, unsigned ms)
{
    uint64_t end_us = os_monotonic_us() + (uint64_t)ms * 1000;
    struct timespec end = {.tv_sec = (time_t)(end_us / 1000000),
                           .tv_nsec = (long)(end_us % 1000000) * 1000};
    pthread_cond_timedwait(&self->changed, &self->lock, &end);
}

void os_worker_wake(os_worker *self)
{
    pthread_cond_broadcast(&self->changed);
}

bool os_worker_ended(const os_worker *self)
{
    return self->ended;
}

void os_worker_join(os_worker *self)
{
    pthread_join(self->thread, NULL);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
