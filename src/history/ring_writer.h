/* Writes a history to a ring: a folder of recordings, of which the oldest are removed. */
#ifndef HISTORY_RING_WRITER_H
#define HISTORY_RING_WRITER_H

#include "history/history.h"
#include "history/redact.h"
#include "history/ring_files.h"

typedef struct ring_limits {
    int64_t age_ms;
    uint64_t bytes;
} ring_limits;

/* Times called `now_ms` are on a clock that never steps, so that a change of the date removes
 * nothing. */
typedef struct ring_writer {
    const char *folder;
    ring_limits limits;
    redactor redactor; /* the caller may set it after opening */
    ring_files files;  /* oldest first; here `last_ms` is on the clock of `now_ms` */
    os_file *file;     /* the last of them; NULL until a keyframe begins one */
    int64_t begun_ms;  /* of that file, by `now_ms` */
    uint64_t keyframe_bytes;
    bool erased; /* set when someone else has removed the file that was being written */
    uint32_t last_number;
    int64_t moment_ms; /* the last that was written, by an earlier run too; or 0 */
} ring_writer;

/* Takes over the files that are there, dating them by `wall_ms`. The folder's name must outlive the
 * writer. False if memory runs out; there is then nothing to close. */
bool ring_writer_open(ring_writer *self, const char *folder, ring_limits limits, int64_t wall_ms,
                      int64_t now_ms);
/* True if a new file is due, which the next keyframe will begin. */
bool ring_writer_wants_keyframe(const ring_writer *self, int64_t now_ms);
/* Writes every block of a history that is in memory. It does not wait for them to reach the disk.
 * After a failure it can be called again, and skips blocks until the next keyframe. */
bool ring_writer_append(ring_writer *self, const history *from, int64_t now_ms, pt_error *error);
/* Makes the next keyframe begin a new file. */
void ring_writer_end_file(ring_writer *self);
/* Removes the files that are too old. Call it regularly, even with nothing to append. */
void ring_writer_expire(ring_writer *self, int64_t now_ms);
void ring_writer_close(ring_writer *self);

#endif
