#include "history/recording.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "history/file_format.h"
#include "os/error.h"
#include "os/file.h"

static bool read_at(const os_file *file, uint64_t offset, void *out, size_t size)
{
    return os_file_read_at(file, offset, out, size) == (int64_t)size;
}

/* The stored bytes of a whole entry, for the caller to free; or NULL. */
static uint8_t *read_entry(const os_file *file, uint64_t offset, uint64_t end, entry_head *head)
{
    uint8_t bytes[ENTRY_HEAD_SIZE];
    if (!read_at(file, offset, bytes, sizeof bytes) || !entry_read_head(bytes, head) ||
        offset + ENTRY_HEAD_SIZE + head->stored_size > end)
        return NULL;
    uint8_t *stored = xcheck(malloc((size_t)head->stored_size + 1));
    if (read_at(file, offset + ENTRY_HEAD_SIZE, stored, head->stored_size) &&
        entry_is_whole(head, stored))
        return stored;
    free(stored);
    return NULL;
}

static bool load(const history *self, const block *wanted, buffer *out)
{
    entry_head head;
    uint8_t *stored = read_entry(self->file, wanted->offset, os_file_size(self->file), &head);
    bool ok = stored && head.about.first_ms == wanted->first_ms && entry_unpack(&head, stored, out);
    free(stored);
    return ok;
}

/* Where the next sound head is; or `end`. */
static uint64_t find_head(const os_file *file, uint64_t offset, uint64_t end)
{
    uint8_t window[16384];
    entry_head head;
    while (offset + ENTRY_HEAD_SIZE <= end) {
        size_t size = (size_t)MIN(sizeof window, end - offset);
        if (!read_at(file, offset, window, size))
            break;
        for (size_t i = 0; i + ENTRY_HEAD_SIZE <= size; i++, offset++)
            if (entry_read_head(window + i, &head))
                return offset;
    }
    return end;
}

/* Changes mean nothing unless all since their keyframe is there. */
static bool follows(const history *past, const block *next, bool after_damage)
{
    if (next->flags & BLOCK_KEYFRAME)
        return past->count == 0 || next->first_ms > history_last_ms(past);
    return past->count > 0 &&
           (next->flags & BLOCK_END || (!after_damage && next->first_ms == history_last_ms(past)));
}

static void index_entries(recording *self)
{
    history *past = &self->past;
    uint64_t end = os_file_size(past->file);
    uint64_t sound_until = RECORDING_HEAD_SIZE;
    for (uint64_t offset = sound_until; offset < end;) {
        entry_head head;
        uint8_t *stored = read_entry(past->file, offset, end, &head);
        bool sound = stored && follows(past, &head.about, offset > sound_until);
        free(stored);
        if (!sound) {
            offset = find_head(past->file, offset + 1, end);
            continue;
        }
        head.about.offset = offset;
        if (!(head.about.flags & BLOCK_END))
            *PUSH(past->blocks, past->count) = head.about;
        self->damaged_bytes += offset - sound_until;
        sound_until = offset += ENTRY_HEAD_SIZE + (uint64_t)head.stored_size;
        self->closed = head.about.flags & BLOCK_END && offset == end;
    }
}

static bool check_signature(const os_file *file, const char *path, pt_error *error)
{
    uint8_t head[RECORDING_HEAD_SIZE];
    if (os_file_read_at(file, 0, head, sizeof head) < 0)
        return fail(error, "cannot read %s: %s", path, os_last_error());
    if (os_file_size(file) < sizeof head || memcmp(head, RECORDING_SIGNATURE, SIGNATURE_SIZE) != 0)
        return fail(error, "%s is not a recording; \"peertop record FILE\" makes one", path);
    unsigned version = (unsigned)little_endian_read(head + SIGNATURE_SIZE, 4);
    return version == RECORDING_VERSION ||
           fail(error, "%s is a recording of version %u, and this peertop reads %d; upgrade", path,
                version, RECORDING_VERSION);
}

bool recording_open(const char *path, recording *out, pt_error *error)
{
    *out = (recording){.past = {.load = load, .file = os_file_open(path)}};
    if (!out->past.file)
        return fail(error, "cannot read %s: %s", path, os_last_error());
    if (check_signature(out->past.file, path, error)) {
        index_entries(out);
        if (out->past.count > 0)
            return true;
        error_set(error, "%s is cut short or damaged, and holds no whole moment", path);
    }
    os_file_close(out->past.file);
    return false;
}

void recording_close(recording *self)
{
    history_drop(&self->past, self->past.count);
    os_file_close(self->past.file);
}
