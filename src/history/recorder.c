#include "history/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "history/file_format.h"

static bool refuse_to_replace(const char *path, pt_error *error)
{
    return fail(error, "%s exists; choose another name, or add --force to replace it", path);
}

bool recorder_check_path(const char *path, bool replace, pt_error *error)
{
    return replace || access(path, F_OK) != 0 || refuse_to_replace(path, error);
}

static bool fail_to_write(recorder *self, pt_error *error)
{
    self->failed = true;
    return fail(error, "cannot write %s: %s%s", self->path, strerror(errno),
                self->last_ms ? "; what it holds so far can be read" : "");
}

static bool write_all(recorder *self, const buffer *bytes, pt_error *error)
{
    for (size_t done = 0; done < bytes->size;) {
        ssize_t written = write(self->file, bytes->data + done, bytes->size - done);
        if (written < 0 && errno != EINTR)
            return fail_to_write(self, error);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* A pipe has nothing to flush. */
static bool flush(recorder *self, pt_error *error)
{
    return fdatasync(self->file) == 0 || errno == EINVAL || fail_to_write(self, error);
}

static bool take_over(recorder *self, pt_error *error)
{
    struct stat about;
    if (flock(self->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "another peertop is recording to %s", self->path);
    bool ok = fstat(self->file, &about) == 0 && fcntl(self->file, F_SETFL, 0) == 0;
    if (ok && S_ISREG(about.st_mode) && about.st_mode & 077)
        fchmod(self->file, 0600); /* some file systems have no modes */
    return (ok && (!S_ISREG(about.st_mode) || ftruncate(self->file, 0) == 0)) ||
           fail_to_write(self, error);
}

bool recorder_open(recorder *self, const char *path, bool replace, bool hide_addresses,
                   pt_error *error)
{
    *self = (recorder){.path = path, .rules.hide_addresses = hide_addresses};
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    /* Not blocking, or a pipe with no reader would hold this up for ever. */
    self->file =
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | (replace ? 0 : O_EXCL), 0600);
    if (self->file < 0)
        return errno == EEXIST ? refuse_to_replace(path, error) : fail_to_write(self, error);
    buffer head = {0};
    buffer_puts(&head, RECORDING_SIGNATURE);
    little_endian_append(&head, RECORDING_VERSION, 4);
    bool ok = take_over(self, error) && write_all(self, &head, error);
    buffer_free(&head);
    if (!ok)
        close(self->file);
    return ok;
}

static bool write_block(recorder *self, const block *about, const buffer *messages, pt_error *error)
{
    buffer allowed = {0}, entry = {0};
    redact(&self->rules, messages, &allowed);
    errno = ENOMEM;
    bool ok = (entry_append(&entry, about, &allowed) || fail_to_write(self, error)) &&
              write_all(self, &entry, error);
    buffer_free(&allowed);
    buffer_free(&entry);
    self->last_ms = ok ? about->last_ms : self->last_ms;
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
        }
        ok = ok && write_block(self, one, from->load ? &loaded : &one->messages, error);
    }
    buffer_free(&loaded);
    return ok && (from->count == 0 || flush(self, error));
}

bool recorder_close(recorder *self, pt_error *error)
{
    block end = {.flags = BLOCK_END, .first_ms = self->last_ms, .last_ms = self->last_ms};
    bool ok = !self->failed && write_block(self, &end, &end.messages, error) && flush(self, error);
    close(self->file);
    return ok;
}
