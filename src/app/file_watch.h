/* Notices when a file changes, and reads it again, all on a work queue. It compares contents, so it
 * does not matter how an editor saves, or on what file system. */
#ifndef APP_FILE_WATCH_H
#define APP_FILE_WATCH_H

#include "base/buffer.h"
#include "os/workqueue.h"

/* What one look at the file found. */
typedef struct file_reading {
    bool ok, missing;
    buffer text; /* the contents, or why there are none */
} file_reading;

/* Slow work on each new reading, such as compiling it, to be done on the queue too. */
typedef struct file_reader {
    void (*read)(void *state, const char *path, const file_reading *found);
    void (*release)(void *state);
    void *state; /* the caller may use it only right after file_watch_update() gave a reading */
} file_reader;

/* Zeroed, it watches nothing. */
typedef struct file_watch {
    workqueue queue;
    struct watched_file *file;
    uint64_t next_ms;
} file_watch;

/* The file need not exist yet. A pipe or a terminal is never read. `reader` may be zeroed. */
void file_watch_open(file_watch *self, const char *path, size_t max_size, file_reader reader);
void file_watch_close(file_watch *self);
/* Gives the file as it is at first, and then once for each change, when it has stayed the same for
 * a moment; otherwise NULL. The reading lasts until the next call. It never waits. */
const file_reading *file_watch_update(file_watch *self, uint64_t now_ms);

#endif
