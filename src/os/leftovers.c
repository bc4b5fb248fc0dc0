#include "os/leftovers.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "os/file.h"
#include "os/fs.h"

enum { RANDOM_SIZE = 6 };

static bool ends_with(const char *name, size_t size, const char *end)
{
    return size >= strlen(end) && strncmp(name + size - strlen(end), end, strlen(end)) == 0;
}

/* False for a word or a date, as in bans.json.backup or bans.json.3Dec26. */
static bool looks_random(const char *suffix)
{
    static const char *const parts[] = {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug",
                                        "sep", "oct", "nov", "dec", "bak", "old", "new", "sav"};
    for (size_t i = 0; i < COUNT(parts); i++)
        for (const char *at = suffix; *at; at++)
            if (ascii_ncasecmp(at, parts[i], strlen(parts[i])) == 0)
                return false;
    int changes = 0; /* between digits, upper case and lower case */
    for (const char *at = suffix; at[1]; at++)
        changes += (at[0] >= 'A') + (at[0] >= 'a') != (at[1] >= 'A') + (at[1] >= 'a');
    return changes >= 3 && strpbrk(suffix + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

/* The first release put only a dot before the random part, so its files have to be told apart from
 * a user's backups. */
static bool is_temporary(const char *name, const char *path)
{
    uint64_t size;
    size_t stem = strlen(name) - MIN(strlen(name), RANDOM_SIZE);
    if (!os_regular_file_size(path, &size))
        return false;
    if (ends_with(name, stem, OS_TEMPORARY_INFIX))
        return true;
    if (!ends_with(name, stem, ".json.") && !ends_with(name, stem, ".key."))
        return false;
    return !strpbrk(name + stem, ".-_~ ") && (size == 0 || looks_random(name + stem));
}

void os_remove_leftovers(const char *folder, const char *prefix)
{
    words names = {0};
    os_list_dir(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (strncmp(name, prefix, strlen(prefix)) != 0)
            continue;
        char *path = text_format("%s/%s", folder, name);
        if (path && is_temporary(name, path) && !os_is_locked(path))
            os_remove_file(path, NULL);
        free(path);
    }
    words_free(&names);
}
