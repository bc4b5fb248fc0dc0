#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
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

const char *os_last_error(void)
{
    return strerror(errno);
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

void os_user_name(char *out, size_t capacity)
{
    char strings[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(geteuid(), &entry, strings, sizeof strings, &found);
    text_copy(out, capacity, found ? found->pw_name : "owner");
}

bool os_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static bool sync_parent(const char *path);

bool os_make_dirs(const char *path, pt_error *error)
{
    char *partial = text_format("%s/", path);
    if (!partial)
        return fail_memory(error);
    bool ok = true;
    for (char *slash = partial; ok && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0700) == 0 ? !sync_parent(partial) : errno != EEXIST)
            ok = fail(error, "cannot make the folder %s: %s", partial, strerror(errno));
        *slash = '/';
    }
    free(partial);
    return ok;
}

words os_list_dir(const char *path)
{
    words names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            words_add(&names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

bool os_read_file(const char *path, size_t limit, buffer *out, pt_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    char chunk[16384];
    size_t total = 0;
    ssize_t got = 0;
    while (total <= limit && (got = read(file, chunk, sizeof chunk)) > 0) {
        buffer_append(out, chunk, (size_t)got);
        total += (size_t)got;
    }
    int cause = errno;
    close(file);
    if (got < 0)
        return fail(error, "cannot read %s: %s", path, strerror(cause));
    if (total > limit)
        return fail(error, "%s is larger than the limit of %zu bytes", path, limit);
    return !out->failed || fail_memory(error);
}

static bool write_all(int file, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t wrote = write(file, data, size);
        if (wrote < 0 && errno != EINTR)
            return false;
        data += MAX(wrote, 0);
        size -= (size_t)MAX(wrote, 0);
    }
    return true;
}

/* A new name is durable only once its folder is. */
static bool sync_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *parent = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    int folder = parent ? open(parent, O_RDONLY | O_CLOEXEC) : -1;
    free(parent);
    if (folder < 0)
        return false;
    bool synced = fsync(folder) == 0 || errno == EINVAL;
    close(folder);
    return synced;
}

static bool store(const char *path, const void *data, size_t size, bool replace, pt_error *error)
{
    char *draft = text_format("%s.XXXXXX", path);
    if (!draft)
        return fail_memory(error);
    int file = mkstemp(draft);
    bool ok = file >= 0 && write_all(file, data, size) && fsync(file) == 0 &&
              (replace ? rename(draft, path) == 0 : link(draft, path) == 0 || errno == EEXIST) &&
              sync_parent(path);
    if (!ok)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0) {
        close(file);
        unlink(draft);
    }
    free(draft);
    return ok;
}

bool os_replace_file(const char *path, const void *data, size_t size, pt_error *error)
{
    return store(path, data, size, true, error);
}

bool os_create_file(const char *path, const void *data, size_t size, pt_error *error)
{
    return store(path, data, size, false, error);
}

bool os_remove_file(const char *path, pt_error *error)
{
    return (unlink(path) == 0 ? sync_parent(path) : errno == ENOENT) ||
           fail(error, "cannot remove %s: %s", path, strerror(errno));
}

bool os_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool os_append_line(const char *path, const char *line, uint64_t *size, pt_error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    off_t end = file >= 0 ? lseek(file, 0, SEEK_END) : -1;
    char last = '\n';
    bool ok = end == 0 || (end > 0 && pread(file, &last, 1, end - 1) == 1);
    char *text = ok ? text_format("%s%s\n", last == '\n' ? "" : "\n", line) : NULL;
    ok = text && write_all(file, text, strlen(text)) && fsync(file) == 0 &&
         (end > 0 || sync_parent(path));
    if (ok)
        *size = (uint64_t)end + strlen(text);
    else
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    free(text);
    if (file >= 0)
        close(file);
    return ok;
}

bool os_is_own(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || status.st_uid == geteuid();
}

struct os_worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void (*run)(os_worker *self, void *user);
    void *user;
};

static void *run_worker(void *started)
{
    os_worker *self = started;
    self->run(self, self->user);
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

void os_worker_join(os_worker *self)
{
    pthread_join(self->thread, NULL);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

int os_lock(const char *path, pt_error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) {
        error_set(error, "cannot open %s: %s", path, strerror(errno));
        return OS_LOCK_FAILED;
    }
    /* os_is_locked() holds the lock for an instant, so one refusal proves nothing. */
    int cause = EWOULDBLOCK;
    for (int attempt = 0; attempt < 20 && cause == EWOULDBLOCK; attempt++) {
        if (flock(file, LOCK_EX | LOCK_NB) == 0)
            return file;
        cause = errno;
        os_sleep_ms(5);
    }
    close(file);
    error_set(error, "cannot lock %s: %s", path, strerror(cause));
    return cause == EWOULDBLOCK ? OS_LOCK_BUSY : OS_LOCK_FAILED;
}

void os_unlock(int handle)
{
    if (handle >= 0)
        close(handle);
}

bool os_is_locked(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return locked;
}
