#include "history/ring_writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "history/file_format.h"
#include "os/error.h"
#include "os/fs.h"

enum {
    FILES_IN_A_RING = 24, /* at least, since the ring is emptied one file at a time */
    SHORTEST_FILE_MS = 2000,
    LONGEST_FILE_MS = 600000,
    LARGEST_FILE = 8 << 20, /* unless its keyframe takes more than half of that */
    MOST_RESERVED = 256 << 20,
    END_BYTES = 64 /* left for the block that closes a file */
};

bool ring_writer_open(ring_writer *self, const char *folder, ring_limits limits, int64_t wall_ms,
                      int64_t now_ms)
{
    *self = (ring_writer){.folder = folder, .limits = limits};
    if (!ring_files_list(folder, &self->files)) {
        ring_files_free(&self->files);
        return false;
    }
    int64_t age_ms = 0; /* a file from the future is as old as the one that was written after it */
    for (size_t i = self->files.count; i-- > 0;) {
        ring_file *file = &self->files.items[i];
        ring_file_measure(folder, file);
        self->moment_ms = self->moment_ms ? self->moment_ms : file->last_ms;
        self->last_number = MAX(self->last_number, file->number);
        int64_t last_ms = MAX(file->first_ms, file->last_ms);
        age_ms = last_ms <= wall_ms ? wall_ms - last_ms : age_ms;
        file->last_ms = now_ms - age_ms;
    }
    return true;
}

static ring_file *newest(const ring_writer *self)
{
    return &self->files.items[self->files.count - 1];
}

/* The file that is being written is not removed. */
static size_t removable(const ring_writer *self)
{
    return self->files.count - (self->file != NULL);
}

static uint64_t total_size(const ring_writer *self)
{
    uint64_t size = 0;
    for (size_t i = 0; i < self->files.count; i++)
        size += self->files.items[i].size;
    return size;
}

static bool remove_file(ring_writer *self, size_t position, pt_error *error)
{
    ring_file *file = &self->files.items[position];
    char *path = ring_file_path(self->folder, file);
    bool removed = path ? os_remove_file(path, error) : fail_memory(error);
    free(path);
    if (removed)
        memmove(file, file + 1, (--self->files.count - position) * sizeof *file);
    return removed;
}

/* The disk's last tenth, or MOST_RESERVED, is left for others. Returns how much is lacking. */
static uint64_t space_lacking(const ring_writer *self, uint64_t wanted)
{
    os_disk_space disk;
    if (!os_disk_space_of(self->folder, &disk))
        return 0;
    wanted += MIN(disk.size / 10, MOST_RESERVED);
    return wanted > disk.available ? wanted - disk.available : 0;
}

/* A ring that has itself filled the disk goes on by losing its oldest files. One on a disk that
 * something else has filled would have to lose much more, and stops instead. */
static bool make_room(ring_writer *self, uint64_t wanted, pt_error *error)
{
    while (total_size(self) + wanted > self->limits.bytes) {
        if (!removable(self) || wanted > self->limits.bytes)
            return fail(error, "the session is too large for the history's size limit");
        if (!remove_file(self, 0, error))
            return false;
    }
    for (uint64_t lacking; (lacking = space_lacking(self, wanted));) {
        if (removable(self) < 2 || lacking > total_size(self) / 8)
            return fail(error, "the disk that holds %s is nearly full", self->folder);
        if (!remove_file(self, 0, error))
            return false;
    }
    return true;
}

static bool write_bytes(ring_writer *self, const buffer *bytes, pt_error *error)
{
    if (os_file_write(self->file, bytes->data, bytes->size)) {
        newest(self)->size += bytes->size;
        return true;
    }
    error_set(error, "cannot write in %s: %s", self->folder, os_last_error());
    bool holds_nothing = newest(self)->size == 0;
    newest(self)->size = os_file_size(self->file);
    os_file_close(self->file);
    self->file = NULL;
    if (holds_nothing)
        remove_file(self, self->files.count - 1, NULL);
    return false;
}

void ring_writer_end_file(ring_writer *self)
{
    block end = {.flags = BLOCK_END, .first_ms = self->moment_ms, .last_ms = self->moment_ms};
    buffer stored = {0};
    if (self->file && stored_block_append(&stored, &end, &end.messages))
        write_bytes(self, &stored, NULL);
    buffer_free(&stored);
    os_file_close(self->file);
    self->file = NULL;
}

static bool begin_file(ring_writer *self, int64_t first_ms, int64_t now_ms, pt_error *error)
{
    ring_file added = {.number = self->last_number + 1, .first_ms = first_ms, .last_ms = now_ms};
    char *path = ring_file_path(self->folder, &added);
    if (!path || !ring_files_add(&self->files, &added)) {
        error_set(error, "out of memory");
    } else if (os_file_create(path, false, &self->file) != OS_OPEN_OK) {
        error_set(error, "cannot write in %s: %s", self->folder, os_last_error());
        self->files.count--;
    }
    free(path);
    self->last_number += self->file != NULL;
    self->begun_ms = now_ms;
    return self->file != NULL;
}

bool ring_writer_wants_keyframe(const ring_writer *self, int64_t now_ms)
{
    int64_t length_ms = MIN(self->limits.age_ms / FILES_IN_A_RING, LONGEST_FILE_MS);
    uint64_t size = MIN(self->limits.bytes / FILES_IN_A_RING, LARGEST_FILE);
    size = MIN(MAX(size, 2 * self->keyframe_bytes), self->limits.bytes / 2);
    return !self->file || now_ms - self->begun_ms >= MAX(length_ms, SHORTEST_FILE_MS) ||
           newest(self)->size >= size;
}

/* Appends the block as it is stored, after a file's header if it is to begin one. */
static bool pack(ring_writer *self, const block *one, buffer *out, pt_error *error)
{
    buffer allowed = {0};
    if (!self->file)
        recording_header_append(out);
    redact(&self->redactor, &one->messages, &allowed);
    bool ok = stored_block_append_smaller(out, one, &allowed);
    buffer_free(&allowed);
    return ok ? true : fail_memory(error);
}

static bool write_block(ring_writer *self, const block *one, int64_t now_ms, pt_error *error)
{
    buffer stored = {0};
    bool ok = self->file || os_make_dirs(self->folder, error);
    ok = ok && pack(self, one, &stored, error) && make_room(self, stored.size + END_BYTES, error);
    ok = ok && (self->file || begin_file(self, one->first_ms, now_ms, error));
    ok = ok && write_bytes(self, &stored, error);
    if (ok) {
        self->keyframe_bytes = one->flags & BLOCK_KEYFRAME ? stored.size : self->keyframe_bytes;
        self->moment_ms = one->last_ms;
        newest(self)->last_ms = now_ms;
    }
    buffer_free(&stored);
    return ok;
}

/* Erasing the history by hand must not leave it being written to a file that has no name. */
static bool check_not_removed(ring_writer *self, pt_error *error)
{
    char *path = self->file ? ring_file_path(self->folder, newest(self)) : NULL;
    bool removed = path && !os_file_is_at(self->file, path);
    free(path);
    self->erased |= removed;
    return removed ? fail(error, "its file was removed from %s", self->folder) : true;
}

bool ring_writer_append(ring_writer *self, const history *from, int64_t now_ms, pt_error *error)
{
    bool ok = from->count == 0 || check_not_removed(self, error);
    for (size_t i = 0; ok && i < from->count; i++) {
        const block *one = &from->blocks[i];
        bool is_keyframe = one->flags & BLOCK_KEYFRAME;
        if (is_keyframe && ring_writer_wants_keyframe(self, now_ms))
            ring_writer_end_file(self);
        if (is_keyframe || self->file)
            ok = write_block(self, one, now_ms, error);
    }
    if (!ok)
        ring_writer_end_file(self);
    return ok;
}

void ring_writer_expire(ring_writer *self, int64_t now_ms)
{
    if (self->file && now_ms - newest(self)->last_ms > self->limits.age_ms)
        ring_writer_end_file(self);
    for (size_t i = removable(self); i-- > 0;)
        if (now_ms - self->files.items[i].last_ms > self->limits.age_ms)
            remove_file(self, i, NULL);
}

void ring_writer_close(ring_writer *self)
{
    ring_writer_end_file(self);
    ring_files_free(&self->files);
}
