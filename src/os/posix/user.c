#include "os/user.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static bool look_up_name(uid_t user, char *out, size_t capacity)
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
    if (!look_up_name(geteuid(), out, capacity))
        text_copy(out, capacity, "owner");
}

/* If a folder on the path cannot be entered, gives the status of that folder instead. */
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
    look_up_name(status.st_uid, name, OS_USER_SIZE);
    return true;
}
