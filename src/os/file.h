/* Open files and file locks. No open call waits for the other end of a FIFO, files are created
 * private to the user, and child processes inherit none. On failure, os_last_error() says why. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <stdio.h>

#include "peertop/types.h"

typedef struct os_file os_file;

typedef enum os_open_result {
    OS_OPEN_OK,
    OS_OPEN_FAILED, /* for a reason that is not listed here */
    OS_OPEN_EXISTS,
    OS_OPEN_LOCKED,    /* by another process */
    OS_OPEN_NO_READER, /* it is a FIFO that nothing reads */
    OS_OPEN_DISK_FULL
} os_open_result;

/* These three return NULL on failure. The first opens a file for reading. */
os_file *os_file_open(const char *path);
os_file *os_file_duplicate(const os_file *self);
/* For unbuffered writes to a stream such as stdout. Closing the result leaves the stream open. */
os_file *os_file_from_stream(FILE *stream);

/* These three set `out` to the file, or to NULL on failure. */
/* Opens an empty file for os_file_write(), and locks it. With `replace`, the path may exist. */
os_open_result os_file_create(const char *path, bool replace, os_file **out);
/* Opens or creates a file for appending with os_file_write_some(). */
os_open_result os_file_append(const char *path, os_file **out);
/* Opens or creates a file, and locks it until it is closed or the process ends. */
os_open_result os_file_lock(const char *path, os_file **out, pt_error *error);
bool os_is_locked(const char *path);

/* Does nothing if `self` is NULL. */
void os_file_close(os_file *self);

/* Returns 0 on failure. */
uint64_t os_file_size(const os_file *self);
/* Whether `path` leads to this same file. */
bool os_file_is_at(const os_file *self, const char *path);
/* Returns the number of bytes read, or -1. Several threads may read one file at once. */
int64_t os_file_read_at(const os_file *self, uint64_t offset, void *out, size_t size);
bool os_file_write(os_file *self, const void *data, size_t size);
/* Returns the number of bytes written, or -1. If there is no room, it waits for some until the
 * timeout and returns 0. */
int64_t os_file_write_some(os_file *self, const void *data, size_t size, int timeout_ms);
/* Waits until the data is on disk. Succeeds at once for a pipe. */
bool os_file_sync(os_file *self);

/* The most bytes that one write puts in a pipe without mixing with other writers' bytes. */
extern const size_t os_pipe_atomic_size;

#endif
