/* The files, folders and locks of os.h. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): mkostemp, strcasestr
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/util.h"
#include "os/os.h"

/* A file is written under its name, this, and six random characters, and then renamed. */
#define TEMPORARY_MARK ".peertop-tmp-"
enum { RANDOM_SIZE = 6 };

static bool name_user(uid_t user, char *out, size_t capacity)
{
    char strings[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(user, &entry, strings, sizeof strings, &found);
    if (found)
        text_copy(out, capacity, found->pw_name);
    else
        snprintf(out, capacity, "#%lu", (unsigned long)user);
    return found != NULL;
}

void os_user_name(char *out, size_t capacity)
{
    if (!name_user(geteuid(), out, capacity))
        text_copy(out, capacity, "owner");
}

/* Behind a folder that we may not enter, that folder's status stands for the path's. */
static bool stat_nearest(char *path, struct stat *status)
{
    while (stat(path, status) != 0) {
        char *slash = strrchr(path, '/');
        if (errno != EACCES || !slash)
            return false;
        *slash = '\0';
    }
    return true;
}

bool os_other_owner(const char *path, char name[OS_USER_SIZE])
{
    struct stat status;
    char nearest[PATH_MAX];
    snprintf(nearest, sizeof nearest, "%s", path);
    if (!stat_nearest(nearest, &status) || status.st_uid == geteuid())
        return false;
    int needed = S_ISDIR(status.st_mode) ? W_OK : R_OK;
    if (status.st_uid == 0 && faccessat(AT_FDCWD, nearest, needed, AT_EACCESS) == 0)
        return false;
    name_user(status.st_uid, name, OS_USER_SIZE);
    return true;
}

static bool fail_to(const char *verb, const char *path, pt_error *error)
{
    int cause = errno;
    char owner[OS_USER_SIZE];
    if (cause == EACCES && os_other_owner(path, owner))
        return fail(error, "cannot %s %s: %s; it belongs to the user %s", verb, path,
                    strerror(cause), owner);
    return fail(error, "cannot %s %s: %s", verb, path, strerror(cause));
}

bool os_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

/* A new name is durable only once its folder is. */
static bool sync_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *parent = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    int folder = parent ? open(parent, O_RDONLY | O_CLOEXEC) : -1;
    free(parent);
    if (folder < 0)
        return false;
    bool synced = fsync(folder) == 0 || errno == EINVAL;
    close(folder);
    return synced;
}

/* For a change that has been made. Returns true. */
static bool note_durability(bool durable, const char *path, pt_error *error)
{
    if (durable)
        error_set(error, "%s", "");
    else
        error_set(error, "the change to %s is written, but may not survive a power cut: %s", path,
                  strerror(errno));
    return true;
}

bool os_make_dirs(const char *path, pt_error *error)
{
    char *partial = text_format("%s/", path);
    if (!partial)
        return fail_memory(error);
    bool ok = true;
    for (char *slash = partial; ok && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0700) == 0)
            sync_parent(partial); /* the files that go in it report a disk that cannot */
        else if (errno != EEXIST)
            ok = fail(error, "cannot make the folder %s: %s", partial, strerror(errno));
        *slash = '/';
    }
    free(partial);
    return ok;
}

words os_list_dir(const char *path)
{
    words names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            words_add(&names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

bool os_read_file(const char *path, size_t limit, buffer *out, pt_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_to("read", path, error);
    char chunk[16384];
    size_t total = 0;
    ssize_t got = 0;
    while (total <= limit && (got = read(file, chunk, sizeof chunk)) > 0) {
        buffer_append(out, chunk, (size_t)got);
        total += (size_t)got;
    }
    int cause = errno;
    close(file);
    if (got < 0)
        return fail(error, "cannot read %s: %s", path, strerror(cause));
    if (total > limit)
        return fail(error, "%s is larger than the limit of %zu bytes", path, limit);
    return !out->failed || fail_memory(error);
}

static bool write_all(int file, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t wrote = write(file, data, size);
        if (wrote < 0 && errno != EINTR)
            return false;
        data += MAX(wrote, 0);
        size -= (size_t)MAX(wrote, 0);
    }
    return true;
}

static bool store(const char *path, const void *data, size_t size, bool replace, pt_error *error)
{
    char *temporary = text_format("%s" TEMPORARY_MARK "XXXXXX", path);
    if (!temporary)
        return fail_memory(error);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file >= 0)
        flock(file, LOCK_EX); /* so that it is not taken for a leftover */
    bool ok =
        file >= 0 && write_all(file, data, size) && fsync(file) == 0 &&
        (replace ? rename(temporary, path) == 0 : link(temporary, path) == 0 || errno == EEXIST);
    if (!ok)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0) {
        unlink(temporary);
        close(file);
    }
    free(temporary);
    return ok && note_durability(sync_parent(path), path, error);
}

bool os_replace_file(const char *path, const void *data, size_t size, pt_error *error)
{
    return store(path, data, size, true, error);
}

bool os_create_file(const char *path, const void *data, size_t size, pt_error *error)
{
    return store(path, data, size, false, error);
}

bool os_overwrite_text(const char *path, const char *text)
{
    struct stat status;
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    char *padded =
        fstat(file, &status) == 0 ? text_format("%-*s", (int)status.st_size, text) : NULL;
    bool ok = padded && write_all(file, padded, strlen(padded));
    free(padded);
    close(file);
    return ok;
}

static bool ends_with(const char *name, size_t size, const char *end)
{
    return size >= strlen(end) && strncmp(name + size - strlen(end), end, strlen(end)) == 0;
}

/* Not a word or a date, as in bans.json.backup or bans.json.3Dec26. */
static bool looks_random(const char *suffix)
{
    static const char *const parts[] = {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug",
                                        "sep", "oct", "nov", "dec", "bak", "old", "new", "sav"};
    for (size_t i = 0; i < COUNT(parts); i++)
        if (strcasestr(suffix, parts[i]))
            return false;
    int changes = 0;
    for (const char *at = suffix; at[1]; at++)
        changes += (at[0] >= 'A') + (at[0] >= 'a') != (at[1] >= 'A') + (at[1] >= 'a');
    return changes >= 3 && strpbrk(suffix + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

/* The first release's had only a dot before the random part, as a user's own copy may have. */
static bool is_temporary(const char *name, const char *path)
{
    struct stat status;
    size_t stem = strlen(name) - MIN(strlen(name), RANDOM_SIZE);
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (ends_with(name, stem, TEMPORARY_MARK))
        return true;
    if (!ends_with(name, stem, ".json.") && !ends_with(name, stem, ".key."))
        return false;
    return !strpbrk(name + stem, ".-_~ ") && (status.st_size == 0 || looks_random(name + stem));
}

void os_remove_leftovers(const char *folder, const char *prefix)
{
    words names = os_list_dir(folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (strncmp(name, prefix, strlen(prefix)) != 0)
            continue;
        char *path = text_format("%s/%s", folder, name);
        if (path && is_temporary(name, path) && !os_is_locked(path))
            unlink(path);
        free(path);
    }
    words_free(&names);
}

bool os_remove_file(const char *path, pt_error *error)
{
    bool removed = unlink(path) == 0;
    if (!removed && errno != ENOENT)
        return fail(error, "cannot remove %s: %s", path, strerror(errno));
    return note_durability(!removed || sync_parent(path), path, error);
}

bool os_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool os_append_line(const char *path, const char *line, uint64_t *size, pt_error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    off_t end = file >= 0 ? lseek(file, 0, SEEK_END) : -1;
    char last = '\n';
    bool ok = end == 0 || (end > 0 && pread(file, &last, 1, end - 1) == 1);
    char *text = ok ? text_format("%s%s\n", last == '\n' ? "" : "\n", line) : NULL;
    ok = text && write_all(file, text, strlen(text));
    if (ok) {
        *size = (uint64_t)end + strlen(text);
        note_durability(fsync(file) == 0 && (end > 0 || sync_parent(path)), path, error);
    } else {
        fail_to("write", path, error);
    }
    free(text);
    if (file >= 0)
        close(file);
    return ok;
}

int os_lock(const char *path, pt_error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) {
        fail_to("open", path, error);
        return OS_LOCK_FAILED;
    }
    /* os_is_locked() holds the lock for an instant, so one refusal proves nothing. */
    int cause = EWOULDBLOCK;
    for (int attempt = 0; attempt < 20 && cause == EWOULDBLOCK; attempt++) {
        if (flock(file, LOCK_EX | LOCK_NB) == 0)
            return file;
        cause = errno;
        os_sleep_ms(5);
    }
    close(file);
    error_set(error, "cannot lock %s: %s", path, strerror(cause));
    return cause == EWOULDBLOCK ? OS_LOCK_BUSY : OS_LOCK_FAILED;
}

void os_unlock(int handle)
{
    if (handle >= 0)
        close(handle);
}

bool os_is_locked(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return locked;
}
