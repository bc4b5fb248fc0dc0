#include "app/line_queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "os/clock.h"
#include "os/error.h"
#include "os/file.h"
#include "os/signal.h"
#include "os/thread.h"

enum {
    MAX_WAITING_BYTES = 1 << 20,
    MAX_WRITE_BYTES = 4096,
    RETRY_MS = 200, /* also how soon an idle queue notices SIGHUP */
    CLOSE_STALL_MS = 500,
    CLOSE_LONGEST_MS = 2000
};

struct line_queue {
    const char *name;
    line_queue_warn warn;
    os_thread *thread;
    os_mutex *mutex;
    /* Only the thread uses these. */
    char *path;    /* NULL for stdout or stderr */
    os_file *file; /* NULL while the path cannot be opened */
    unsigned hangups;
    /* The mutex guards these, but the thread reads the queued bytes without it. */
    char ring[MAX_WAITING_BYTES];
    uint64_t added, written; /* total bytes */
    uint64_t lost;           /* lines dropped since the last warning */
    bool ever_lost, closing, abandoned, ended;
};

static void reopen_if_due(line_queue *self)
{
    unsigned hangups = os_hangup_count();
    if (!self->path || (self->file && hangups == self->hangups))
        return;
    self->hangups = hangups;
    os_file *reopened;
    if (os_file_append(self->path, &reopened) == OS_OPEN_OK) {
        os_file_close(self->file);
        self->file = reopened;
    } else if (self->file) {
        pt_error why;
        error_set(&why, "cannot reopen %s, so %s stays in the old file: %s", self->path, self->name,
                  os_last_error());
        self->warn(self, why.text);
    }
}

/* Writes whole lines if it can, and no more than a pipe takes atomically, so that programs that
 * share a pipe do not split each other's lines. Returns the bytes written, or -1. This thread
 * receives no signals, so a closed pipe or a file size limit is only a failure. */
static int64_t write_chunk(const line_queue *self, uint64_t waiting)
{
    char chunk[MAX_WRITE_BYTES];
    size_t size = (size_t)MIN(waiting, MIN(sizeof chunk, os_pipe_atomic_size));
    size_t whole_lines = 0;
    if (!self->file)
        return -1;
    for (size_t i = 0; i < size; i++) {
        chunk[i] = self->ring[(self->written + i) % MAX_WAITING_BYTES];
        whole_lines = chunk[i] == '\n' ? i + 1 : whole_lines;
    }
    return os_file_write_some(self->file, chunk, whole_lines ? whole_lines : size, RETRY_MS);
}

/* The next three are called with the mutex locked, and unlock it while they work. */
static void warn_of_loss(line_queue *self)
{
    pt_error warning;
    error_set(&warning, "lost %" PRIu64 " line%s while %s could not be written", self->lost,
              self->lost == 1 ? "" : "s", self->name);
    self->lost = 0;
    os_mutex_unlock(self->mutex);
    self->warn(self, warning.text);
    os_mutex_lock(self->mutex);
}

static bool write_some(line_queue *self)
{
    uint64_t waiting = self->added - self->written;
    os_mutex_unlock(self->mutex);
    reopen_if_due(self);
    int64_t wrote = waiting ? write_chunk(self, waiting) : 0;
    os_mutex_lock(self->mutex);
    self->written += (uint64_t)MAX(wrote, 0);
    return wrote >= 0;
}

static void sleep_before_retry(line_queue *self)
{
    os_mutex_unlock(self->mutex);
    os_sleep_ms(RETRY_MS);
    os_mutex_lock(self->mutex);
}

static void run(void *user)
{
    line_queue *self = user;
    os_mutex_lock(self->mutex);
    while (!self->abandoned) {
        bool closing = self->closing;
        bool ok = write_some(self);
        uint64_t waiting = self->added - self->written;
        if (self->abandoned || (closing && (!ok || (!waiting && !self->lost))))
            break;
        if (!ok)
            sleep_before_retry(self);
        else if (self->lost && waiting <= MAX_WAITING_BYTES / 2)
            warn_of_loss(self);
        else if (!waiting && !self->closing)
            os_mutex_wait(self->mutex, pt_now_ms() + RETRY_MS);
    }
    self->ended = true;
    os_mutex_notify(self->mutex);
    os_mutex_unlock(self->mutex);
}

static void release(line_queue *self)
{
    os_file_close(self->file);
    os_mutex_destroy(self->mutex);
    free(self->path);
    free(self);
}

static line_queue *start(os_file *file, const char *path, const char *name, line_queue_warn warn,
                         pt_error *error)
{
    line_queue *self = xcalloc(1, sizeof *self);
    self->name = name;
    self->warn = warn;
    self->path = path ? xstrdup(path) : NULL;
    self->file = file;
    self->hangups = os_hangup_count();
    self->mutex = xcheck(os_mutex_create());
    self->thread = os_thread_start(run, self);
    if (self->thread)
        return self;
    error_set(error, "cannot start a thread for %s", name);
    release(self);
    return NULL;
}

line_queue *line_queue_open(FILE *stream, const char *name, line_queue_warn warn, pt_error *error)
{
    return start(xcheck(os_file_from_stream(stream)), NULL, name, warn, error);
}

line_queue *line_queue_open_file(const char *path, const char *name, line_queue_warn warn,
                                 pt_error *error)
{
    os_file *file;
    os_open_result result = os_file_append(path, &file);
    error->text[0] = '\0';
    if (!file)
        error_set(error, "cannot open %s %s: %s", name, path,
                  result == OS_OPEN_NO_READER ? "nothing reads that FIFO" : os_last_error());
    if (result == OS_OPEN_FAILED)
        return NULL;
    return start(file, path, name, warn, error);
}

void line_queue_add(line_queue *self, const char *line)
{
    size_t size = strlen(line) + 1;
    os_mutex_lock(self->mutex);
    /* After one line is dropped, all are until the warning, so that it marks a single gap. */
    if (self->lost || self->added - self->written + size > MAX_WAITING_BYTES) {
        self->lost++;
        self->ever_lost = true;
    } else {
        for (size_t i = 0; i < size; i++)
            self->ring[self->added++ % MAX_WAITING_BYTES] = (char)(line[i] ? line[i] : '\n');
    }
    os_mutex_notify(self->mutex);
    os_mutex_unlock(self->mutex);
}

static void wait_while_progressing(line_queue *self)
{
    uint64_t end_ms = pt_now_ms() + CLOSE_LONGEST_MS;
    uint64_t before;
    do {
        before = self->written;
        uint64_t check_ms = MIN(pt_now_ms() + CLOSE_STALL_MS, end_ms);
        while (!self->ended && pt_now_ms() < check_ms)
            os_mutex_wait(self->mutex, check_ms);
    } while (!self->ended && self->written != before && pt_now_ms() < end_ms);
}

bool line_queue_close(line_queue *self)
{
    if (!self)
        return true;
    os_mutex_lock(self->mutex);
    self->closing = true;
    os_mutex_notify(self->mutex);
    wait_while_progressing(self);
    bool complete = !self->ever_lost && self->written == self->added;
    bool ended = self->ended;
    self->abandoned = !ended; /* the thread keeps the queue until the process ends */
    os_mutex_unlock(self->mutex);
    if (ended) {
        os_thread_join(self->thread);
        release(self);
    }
    return complete;
}
