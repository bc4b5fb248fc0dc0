#define _GNU_SOURCE /* for memfd_create() */
#include "os/shared_memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

enum { FIRST_INHERITED = 100 }; /* above the numbers that shell scripts use */

/* The lock belongs to this opening of the file, so the children's descriptor does not hold it. */
static os_shared_result open_at(os_shared_memory *self, int folder, const char *path, size_t size)
{
    struct stat status;
    self->lock = openat(folder, path, O_RDWR | O_CLOEXEC);
    if (self->lock < 0 || fstat(self->lock, &status) != 0)
        return OS_SHARED_FAILED;
    int seals = fcntl(self->lock, F_GET_SEALS);
    if ((size_t)status.st_size != size || seals < 0 || !(seals & F_SEAL_SHRINK))
        return OS_SHARED_OTHER_SIZE;
    if (status.st_uid != geteuid())
        return OS_SHARED_OTHER_USER;
    if (flock(self->lock, LOCK_EX | LOCK_NB) != 0)
        return OS_SHARED_IN_USE;
    /* A mapping keeps the lock of the descriptor that it was made from. */
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
                      self->inherited >= 0 ? self->inherited : self->lock, 0);
    if (data == MAP_FAILED)
        return OS_SHARED_FAILED;
    self->data = data;
    self->size = size;
    self->inode = status.st_ino;
    return OS_SHARED_OPEN;
}

bool os_shared_memory_create(os_shared_memory *self, const char *name, size_t size, pt_error *error)
{
    char path[32];
    *self = (os_shared_memory){.inherited = -1, .lock = -1};
    int made = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (made >= 0 && ftruncate(made, (off_t)size) == 0 &&
        fcntl(made, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        self->inherited = fcntl(made, F_DUPFD, FIRST_INHERITED);
    snprintf(path, sizeof path, "/proc/self/fd/%d", self->inherited);
    bool opened = self->inherited >= 0 && open_at(self, AT_FDCWD, path, size) == OS_SHARED_OPEN;
    if (!opened) {
        error_set(error, "cannot make shared memory: %s", strerror(errno));
        os_shared_memory_close(self);
    }
    if (made >= 0)
        close(made);
    return opened;
}

/* Searches a folder of links in /proc. */
static os_shared_result find_in(os_shared_memory *self, int pid, const char *links,
                                const char *name, size_t size)
{
    char path[64];
    char wanted[128];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, links);
    snprintf(wanted, sizeof wanted, "/memfd:%s (deleted)", name);
    DIR *folder = opendir(path);
    if (!folder)
        return OS_SHARED_FAILED;
    os_shared_result result = OS_SHARED_NONE;
    for (const struct dirent *entry; result == OS_SHARED_NONE && (entry = readdir(folder));) {
        char target[sizeof wanted] = {0};
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) < 0 &&
            errno == EACCES)
            result = OS_SHARED_FAILED;
        else if (strcmp(target, wanted) == 0)
            result = open_at(self, dirfd(folder), entry->d_name, size);
    }
    int cause = errno;
    closedir(folder);
    errno = cause;
    return result;
}

os_shared_result os_shared_memory_find(os_shared_memory *self, int pid, const char *name,
                                       size_t size, pt_error *error)
{
    *self = (os_shared_memory){.inherited = -1, .lock = -1};
    os_shared_result result = find_in(self, pid, "fd", name, size);
    if (result == OS_SHARED_NONE) { /* only root can open a mapping */
        result = find_in(self, pid, "map_files", name, size);
        result = result == OS_SHARED_FAILED && errno == EPERM ? OS_SHARED_CLOSED : result;
    }
    if (result == OS_SHARED_FAILED && errno == ENOENT)
        error_set(error, "there is no process %d", pid);
    else if (result == OS_SHARED_FAILED)
        error_set(error, "cannot look into process %d: %s; run this as its user", pid,
                  strerror(errno));
    if (result != OS_SHARED_OPEN)
        os_shared_memory_close(self);
    return result;
}

void os_shared_memory_close(os_shared_memory *self)
{
    if (self->data)
        munmap(self->data, self->size);
    if (self->inherited >= 0)
        close(self->inherited);
    if (self->lock >= 0)
        close(self->lock);
    *self = (os_shared_memory){.inherited = -1, .lock = -1};
}
