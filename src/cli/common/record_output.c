#include "cli/common/record_output.h"

#include <string.h>

#include "app/xalloc.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/path.h"
#include "storage/local_sessions.h"

static bool is_ring(const record_output *self)
{
    return self->limits.bytes > 0;
}

/* The recorder's limits would remove that session's files. */
static bool is_history_of_running_session(const char *path)
{
    char *real = os_path_resolve(path);
    char *parent = real ? xcheck(os_path_parent(real)) : NULL;
    bool is_history = real && strcmp(os_path_name(real), "history") == 0 && local_is_locked(parent);
    free(parent);
    free(real);
    return is_history;
}

bool record_output_check(const record_output *self, pt_error *error)
{
    if (!is_ring(self))
        return recorder_check_path(self->path, self->replace, error);
    if (self->replace)
        return fail(error,
                    "--force does not go with --keep: the folder's recordings are continued");
    if (os_regular_file_size(self->path, &(uint64_t){0}))
        return fail(error, "%s is a file; --keep and --keep-mib need a folder", self->path);
    if (is_history_of_running_session(self->path))
        return fail(error, "%s is a running session's own history; choose another folder",
                    self->path);
    return true;
}

static bool open_ring(record_output *self, pt_error *error)
{
    if (!os_make_dirs(self->path, error))
        return false;
    char *lock_path = xformat("%s/.lock", self->path);
    os_open_result locked = os_file_lock(lock_path, &self->lock, error);
    free(lock_path);
    if (locked == OS_OPEN_LOCKED)
        return fail(error, "another peertop is recording to %s", self->path);
    if (locked != OS_OPEN_OK)
        return false;
    xcheck_ok(ring_writer_open(&self->ring, self->path, self->limits, os_wall_ms(),
                               (int64_t)pt_now_ms()));
    self->ring.redactor = self->redactor;
    return true;
}

bool record_output_open(record_output *self, pt_error *error)
{
    if (is_ring(self))
        return open_ring(self, error);
    if (!recorder_open(&self->file, self->path, self->replace, false, error))
        return false;
    self->file.redactor = self->redactor;
    return true;
}

static bool append_to_ring(ring_writer *ring, history_capture *capture, pt_error *error)
{
    int64_t now_ms = (int64_t)pt_now_ms();
    bool ok = ring_writer_append(ring, &capture->past, now_ms, error);
    ring_writer_expire(ring, now_ms);
    capture->keyframe_wanted = ring_writer_wants_keyframe(ring, now_ms);
    return ok;
}

bool record_output_flush(record_output *self, history_capture *capture, pt_error *error)
{
    xcheck_ok(!capture->out_of_memory);
    bool ok = is_ring(self) ? append_to_ring(&self->ring, capture, error)
                            : recorder_append(&self->file, &capture->past, error);
    history_drop(&capture->past, capture->past.count);
    return ok;
}

bool record_output_close(record_output *self, pt_error *error)
{
    if (!is_ring(self))
        return recorder_close(&self->file, error);
    ring_writer_close(&self->ring);
    os_file_close(self->lock);
    return true;
}
