#include "app/file_watch.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "os/fs.h"

enum { LOOK_EVERY_MS = 250 };

/* While a job is pending, only the worker uses this. */
typedef struct watched_file {
    char *path;
    size_t max_size;
    file_reader reader;
    bool has_looked, is_stream;
    file_reading last;
    bool last_is_new; /* it has not been reported yet */
    bool changed;
} watched_file;

static file_reading read_file(const watched_file *self)
{
    file_reading found = {0};
    pt_error error;
    if (os_is_stream(self->path))
        error_set(&error, "%s is no longer a regular file", self->path);
    else
        found.ok = os_read_file(self->path, self->max_size, &found.text, &error);
    if (!found.ok) {
        found.missing = !os_exists(self->path);
        buffer_truncate(&found.text, 0);
        buffer_puts(&found.text, error.text);
    }
    return found;
}

static bool same_reading(const file_reading *a, const file_reading *b)
{
    return a->ok == b->ok && a->text.size == b->text.size &&
           memcmp(buffer_text(&a->text), buffer_text(&b->text), a->text.size) == 0;
}

static void run_reader(const watched_file *self)
{
    if (self->reader.read)
        self->reader.read(self->reader.state, self->path, &self->last);
}

/* A text counts once two looks in a row have found it, so that half of a save is passed over. */
static void look(void *data)
{
    watched_file *self = data;
    self->is_stream = !self->has_looked && os_is_stream(self->path);
    file_reading found = read_file(self);
    bool is_same = self->has_looked && same_reading(&found, &self->last);
    buffer_free(&self->last.text);
    self->last = found;
    self->has_looked = true;
    self->changed = is_same && self->last_is_new;
    self->last_is_new = !is_same;
    if (self->changed)
        run_reader(self);
}

static void release(void *data)
{
    watched_file *self = data;
    if (self->reader.release)
        self->reader.release(self->reader.state);
    buffer_free(&self->last.text);
    free(self->path);
    free(self);
}

void file_watch_open(file_watch *self, const char *path, size_t max_size, file_reader reader)
{
    *self = (file_watch){.file = xmalloc(sizeof *self->file)};
    *self->file = (watched_file){.path = xstrdup(path), .max_size = max_size, .reader = reader};
}

/* A look that is stuck on the disk is left to end by itself. */
void file_watch_close(file_watch *self)
{
    if (workqueue_is_busy(&self->queue)) {
        workqueue_abandon(&self->queue, release);
    } else if (self->file) {
        workqueue_close(&self->queue);
        release(self->file);
    }
    *self = (file_watch){0};
}

const file_reading *file_watch_update(file_watch *self, uint64_t now_ms)
{
    const watched_file *looked = workqueue_collect(&self->queue);
    watched_file *file = self->file;
    pt_error error;
    if (looked)
        self->next_ms = looked->is_stream ? UINT64_MAX : now_ms + LOOK_EVERY_MS;
    if (looked && looked->changed)
        return &looked->last;
    if (!file || self->queue.pending || now_ms < self->next_ms ||
        workqueue_submit(&self->queue, look, file, &error))
        return NULL;
    self->next_ms = UINT64_MAX;
    buffer_free(&file->last.text);
    file->last = (file_reading){0};
    buffer_printf(&file->last.text, "%s cannot be watched for changes: %s", file->path, error.text);
    run_reader(file);
    return &file->last;
}
