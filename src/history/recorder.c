#include "history/recorder.h"

#include <stdlib.h>

#include "base/util.h"
#include "history/file_format.h"
#include "os/error.h"
#include "os/file.h"
#include "os/path.h"

static bool refuse_to_replace(const char *path, pt_error *error)
{
    return fail(error, "%s exists; choose another name, or add --force to replace it", path);
}

bool recorder_check_path(const char *path, bool replace, pt_error *error)
{
    char *existing = replace ? NULL : os_path_resolve(path);
    if (!existing)
        return true;
    free(existing);
    return refuse_to_replace(path, error);
}

static bool fail_to_write(recorder *self, const char *cause, pt_error *error)
{
    self->failed = true;
    return fail(error, "cannot write %s: %s%s", self->path, cause,
                self->last_ms && !self->is_temporary ? "; what it holds so far can be read" : "");
}

static bool write_all(recorder *self, const buffer *bytes, pt_error *error)
{
    if (!os_file_write(self->file, bytes->data, bytes->size))
        return fail_to_write(self, os_last_error(), error);
    return true;
}

static bool flush(recorder *self, pt_error *error)
{
    if (!os_file_sync(self->file))
        return fail_to_write(self, os_last_error(), error);
    return true;
}

bool recorder_open(recorder *self, const char *path, bool replace, bool hide_addresses,
                   pt_error *error)
{
    *self = (recorder){.path = path, .redactor.hide_addresses = hide_addresses};
    os_open_result opened = os_file_create(path, replace, &self->file);
    if (opened == OS_OPEN_EXISTS)
        return refuse_to_replace(path, error);
    if (opened == OS_OPEN_LOCKED)
        return fail(error, "another peertop is recording to %s", path);
    if (opened != OS_OPEN_OK)
        return fail_to_write(self, os_last_error(), error);
    buffer header = {0};
    recording_header_append(&header);
    bool ok = write_all(self, &header, error);
    buffer_free(&header);
    if (!ok)
        os_file_close(self->file);
    return ok;
}

static bool write_block(recorder *self, const block *info, const buffer *messages, pt_error *error)
{
    buffer allowed = {0}, stored = {0};
    redact(&self->redactor, messages, &allowed);
    bool ok = stored_block_append(&stored, info, &allowed)
                  ? write_all(self, &stored, error)
                  : fail_to_write(self, "out of memory", error);
    buffer_free(&allowed);
    buffer_free(&stored);
    self->last_ms = ok ? info->last_ms : self->last_ms;
    return ok;
}

bool recorder_append(recorder *self, const history *from, pt_error *error)
{
    buffer loaded = {0};
    bool ok = true;
    for (const block *one = from->blocks; ok && one && one < from->blocks + from->count; one++) {
        if (from->load && !from->load(from, one, &loaded)) {
            self->failed = true;
            ok = fail(error, "the recording has changed since it was opened");
        } else {
            ok = write_block(self, one, from->load ? &loaded : &one->messages, error);
        }
    }
    buffer_free(&loaded);
    return ok && from->count ? flush(self, error) : ok;
}

bool recorder_close(recorder *self, pt_error *error)
{
    block end = {.flags = BLOCK_END, .first_ms = self->last_ms, .last_ms = self->last_ms};
    bool ok = !self->failed;
    if (ok)
        ok = write_block(self, &end, &end.messages, error);
    if (ok)
        ok = flush(self, error);
    os_file_close(self->file);
    return ok;
}
