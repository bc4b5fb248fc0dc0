#include "tap/offline_recording.h"

#include "app/xalloc.h"
#include "base/util.h"

enum { BLOCKS_AT_ONCE = 256 }; /* each write waits for the disk */

void offline_recording_open(offline_recording *self, const char *path, bool replace)
{
    *self =
        (offline_recording){.path = path, .replace = replace, .mirror = xcheck(mirror_create())};
    history_capture_start(&self->unwritten, self->mirror, 0, 0);
}

static bool write_blocks(offline_recording *self)
{
    history *past = &self->unwritten.past;
    if (!self->is_created &&
        !recorder_open(&self->file, self->path, self->replace, false, &self->error))
        return false;
    self->is_created = true;
    bool ok = recorder_append(&self->file, past, &self->error);
    history_drop(past, past->count);
    return ok;
}

void offline_recording_write(void *user, const uint8_t *messages, size_t size)
{
    offline_recording *self = user;
    pt_reader reader = pt_reader_over(messages, size);
    for (message in; !self->failed && message_read(&reader, &in);)
        self->failed = !mirror_apply(self->mirror, &in, &self->error);
    xcheck_ok(!self->unwritten.out_of_memory);
    if (!self->failed && self->unwritten.past.count >= BLOCKS_AT_ONCE)
        self->failed = !write_blocks(self);
}

bool offline_recording_close(offline_recording *self, bool keep, pt_error *error)
{
    if (!self->failed && (keep || self->is_created))
        self->failed = !write_blocks(self);
    if (self->is_created && !recorder_close(&self->file, self->failed ? NULL : &self->error))
        self->failed = true;
    history_capture_stop(&self->unwritten);
    mirror_destroy(self->mirror);
    if (self->failed)
        *error = self->error;
    return !self->failed;
}
