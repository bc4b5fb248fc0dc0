#include "app/line_queue.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/stop_signal.h"
#include "app/xalloc.h"
#include "os/os.h"

enum {
    MAX_WAITING_BYTES = 1 << 20,
    RETRY_MS = 200, /* also how soon an idle queue notices SIGHUP */
    CLOSE_STALL_MS = 500,
    CLOSE_LONGEST_MS = 2000
};

struct line_queue {
    const char *name;
    line_queue_warn warn;
    os_worker *thread;
    /* The thread's alone. */
    char *path; /* NULL for stdout or stderr */
    int descriptor;
    unsigned hangups;
    /* Under the thread's lock. The thread reads the waiting bytes without it. */
    char ring[MAX_WAITING_BYTES];
    uint64_t added, written; /* bytes, ever */
    uint64_t lost;           /* lines, since the last warning */
    bool ever_lost, closing, abandoned, ended;
};

/* Not blocking, or a FIFO with no reader would hold this up. */
static int open_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600);
}

static void reopen_if_due(line_queue *self)
{
    unsigned hangups = stop_hangups();
    if (!self->path || (self->descriptor >= 0 && hangups == self->hangups))
        return;
    self->hangups = hangups;
    int fresh = open_file(self->path);
    if (fresh < 0 && self->descriptor >= 0) {
        pt_error why;
        error_set(&why, "cannot reopen %s, so %s stays in the old file: %s", self->path, self->name,
                  os_last_error());
        self->warn(self, why.text);
        return;
    }
    if (self->descriptor >= 0)
        close(self->descriptor);
    self->descriptor = fresh;
}

/* Whole lines where it can, and no more than a pipe takes at once, so that programs that share
 * the pipe do not cut into each other's lines. */
static size_t next_piece(const line_queue *self, uint64_t waiting, char piece[PIPE_BUF])
{
    size_t size = (size_t)MIN(waiting, PIPE_BUF);
    size_t whole_lines = 0;
    for (size_t i = 0; i < size; i++) {
        piece[i] = self->ring[(self->written + i) % MAX_WAITING_BYTES];
        whole_lines = piece[i] == '\n' ? i + 1 : whole_lines;
    }
    return whole_lines ? whole_lines : size;
}

/* Returns the bytes written: 0 if there is no room yet, and -1 on failure. The thread has every
 * signal blocked, so a closed pipe or a limit on file size is only a failure. */
static ssize_t write_piece(const line_queue *self, uint64_t waiting)
{
    char piece[PIPE_BUF];
    ssize_t wrote = write(self->descriptor, piece, next_piece(self, waiting, piece));
    if (wrote >= 0 || errno != EAGAIN)
        return wrote;
    poll(&(struct pollfd){.fd = self->descriptor, .events = POLLOUT}, 1, RETRY_MS);
    return 0;
}

/* These three are called with the lock, and release it meanwhile. */
static void warn_of_loss(line_queue *self)
{
    pt_error warning;
    error_set(&warning, "lost %" PRIu64 " line%s while %s could not be written", self->lost,
              self->lost == 1 ? "" : "s", self->name);
    self->lost = 0;
    os_worker_unlock(self->thread);
    self->warn(self, warning.text);
    os_worker_lock(self->thread);
}

static bool write_some(line_queue *self)
{
    uint64_t waiting = self->added - self->written;
    os_worker_unlock(self->thread);
    reopen_if_due(self);
    ssize_t wrote = waiting ? write_piece(self, waiting) : 0;
    os_worker_lock(self->thread);
    self->written += (uint64_t)MAX(wrote, 0);
    return wrote >= 0;
}

static void rest_after_failure(line_queue *self)
{
    os_worker_unlock(self->thread);
    os_sleep_ms(RETRY_MS);
    os_worker_lock(self->thread);
}

static void run(os_worker *thread, void *user)
{
    line_queue *self = user;
    os_worker_lock(thread);
    self->thread = thread;
    os_worker_wake(thread);
    while (!self->abandoned) {
        bool closing = self->closing;
        bool ok = write_some(self);
        uint64_t waiting = self->added - self->written;
        if (self->abandoned || (closing && (!ok || (!waiting && !self->lost))))
            break;
        if (!ok)
            rest_after_failure(self);
        else if (self->lost && waiting <= MAX_WAITING_BYTES / 2)
            warn_of_loss(self);
        else if (!waiting && !self->closing)
            os_worker_wait_ms(thread, RETRY_MS);
    }
    self->ended = true;
    os_worker_wake(thread);
    os_worker_unlock(thread);
}

static void release(line_queue *self)
{
    if (self->path && self->descriptor >= 0)
        close(self->descriptor);
    free(self->path);
    free(self);
}

static line_queue *start(int descriptor, const char *path, const char *name, line_queue_warn warn,
                         pt_error *error)
{
    line_queue *self = xcheck(calloc(1, sizeof *self));
    self->name = name;
    self->warn = warn;
    self->path = path ? xcheck(strdup(path)) : NULL;
    self->descriptor = descriptor;
    self->hangups = stop_hangups();
    os_worker *thread = os_worker_start(run, self);
    if (!thread) {
        error_set(error, "cannot start a thread for %s", name);
        release(self);
        return NULL;
    }
    os_worker_lock(thread);
    while (!self->thread)
        os_worker_wait(thread);
    os_worker_unlock(thread);
    return self;
}

line_queue *line_queue_open(int descriptor, const char *name, line_queue_warn warn, pt_error *error)
{
    return start(descriptor, NULL, name, warn, error);
}

line_queue *line_queue_open_file(const char *path, const char *name, line_queue_warn warn,
                                 pt_error *error)
{
    int descriptor = open_file(path);
    int cause = descriptor < 0 ? errno : 0;
    struct stat about;
    bool unread = cause == ENXIO && stat(path, &about) == 0 && S_ISFIFO(about.st_mode);
    error->text[0] = '\0';
    if (cause)
        error_set(error, "cannot open %s %s: %s", name, path,
                  unread ? "nothing reads that FIFO" : strerror(cause));
    if (cause && !unread && cause != ENOSPC && cause != EDQUOT)
        return NULL;
    return start(descriptor, path, name, warn, error);
}

void line_queue_add(line_queue *self, const char *line)
{
    size_t size = strlen(line) + 1;
    os_worker_lock(self->thread);
    /* Once one is lost all are, until the warning, which then marks the one gap. */
    if (self->lost || self->added - self->written + size > MAX_WAITING_BYTES) {
        self->lost++;
        self->ever_lost = true;
    } else {
        for (size_t i = 0; i < size; i++)
            self->ring[self->added++ % MAX_WAITING_BYTES] = (char)(line[i] ? line[i] : '\n');
    }
    os_worker_wake(self->thread);
    os_worker_unlock(self->thread);
}

static void wait_while_moving(line_queue *self)
{
    uint64_t end_ms = pt_now_ms() + CLOSE_LONGEST_MS;
    uint64_t before;
    do {
        before = self->written;
        uint64_t check_ms = MIN(pt_now_ms() + CLOSE_STALL_MS, end_ms);
        for (uint64_t now_ms; !self->ended && (now_ms = pt_now_ms()) < check_ms;)
            os_worker_wait_ms(self->thread, (unsigned)(check_ms - now_ms));
    } while (!self->ended && self->written != before && pt_now_ms() < end_ms);
}

bool line_queue_close(line_queue *self)
{
    if (!self)
        return true;
    os_worker_lock(self->thread);
    self->closing = true;
    os_worker_wake(self->thread);
    wait_while_moving(self);
    bool complete = !self->ever_lost && self->written == self->added;
    bool ended = self->ended;
    self->abandoned = !ended; /* the thread keeps the queue until the process ends */
    os_worker_unlock(self->thread);
    if (ended) {
        os_worker_join(self->thread);
        release(self);
    }
    return complete;
}
