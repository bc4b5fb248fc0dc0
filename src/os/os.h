/* The libraries' clocks, files, locks and threads, in one place for a port to rewrite. Their TCP
 * sockets are in os/socket.h, and their UDP ones are ENet's. */
#ifndef OS_OS_H
#define OS_OS_H

#include "base/words.h"
#include "os/error.h"

uint64_t os_monotonic_us(void);
/* Milliseconds since 1970, for labelling only: this clock can jump. */
int64_t os_wall_ms(void);
void os_sleep_ms(unsigned ms);

enum { OS_TIME_SIZE = 40 };
#define OS_LAST_WALL_MS INT64_C(253402300799999) /* RFC 3339 ends with the year 9999 */
/* RFC 3339 in UTC, with milliseconds. */
void os_format_time(int64_t wall_ms, char out[OS_TIME_SIZE]);

/* peertop's folders under the XDG directories, for the caller to free. They may not exist yet. */
char *os_config_dir(pt_error *error);
char *os_state_dir(pt_error *error);
/* The login name, or "owner". */
void os_user_name(char *out, size_t capacity);

bool os_exists(const char *path);
/* Makes a folder and its parents, private to the user. */
bool os_make_dirs(const char *path, pt_error *error);
/* The names in a folder, sorted; none if it cannot be read. */
words os_list_dir(const char *path);
/* Appends a whole file of at most `limit` bytes. */
bool os_read_file(const char *path, size_t limit, buffer *out, pt_error *error);

/* These four give true once the change is made. `error` is then "" if it is also safe on disk, and
 * otherwise a warning that it is not. */
/* Whole or not at all, with mode 0600. os_create_file() leaves an existing file as it is. */
bool os_replace_file(const char *path, const void *data, size_t size, pt_error *error);
bool os_create_file(const char *path, const void *data, size_t size, pt_error *error);
/* A file that is not there counts as removed. */
bool os_remove_file(const char *path, pt_error *error);
/* Appends a line and its newline, on a line of its own even after a torn one, and gives the file's
 * new size. */
bool os_append_line(const char *path, const char *line, uint64_t *size, pt_error *error);

/* Writes over a small file where it lies, padded with spaces, which takes no room on the disk. */
bool os_overwrite_text(const char *path, const char *text);
/* Removes the temporary files that killed writers left, of files whose names start with `prefix`.
 */
void os_remove_leftovers(const char *folder, const char *prefix);
bool os_rename(const char *from, const char *to);

enum { OS_USER_SIZE = 64 };
/* True, with the owner's name, if the path is another user's. What root has opened to us, such as
 * a container's volume, is not. */
bool os_other_owner(const char *path, char name[OS_USER_SIZE]);
/* Keeps a descriptor that a library made from the programs that this one starts. */
void os_close_on_exec(int descriptor);

/* A thread with no signals, and a lock and a condition to go with it. */
typedef struct os_worker os_worker;
os_worker *os_worker_start(void (*run)(os_worker *self, void *user), void *user);
void os_worker_lock(os_worker *self);
void os_worker_unlock(os_worker *self);
/* These three need the lock. */
void os_worker_wait(os_worker *self);
void os_worker_wait_ms(os_worker *self, unsigned ms);
void os_worker_wake(os_worker *self);
/* True once `run` has returned, and what it wrote may be read. */
bool os_worker_ended(const os_worker *self);
/* Waits for it to end, and frees it. */
void os_worker_join(os_worker *self);

enum { OS_LOCK_FAILED = -1, OS_LOCK_BUSY = -2 };
/* Locks a file until os_unlock() or the end of the process. Returns a handle, 0 or more. */
int os_lock(const char *path, pt_error *error);
void os_unlock(int handle);
bool os_is_locked(const char *path);

#endif
