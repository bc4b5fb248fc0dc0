#include "os/path.h"

#include <stdlib.h>
#include <string.h>

bool os_path_is_absolute(const char *path)
{
    return *path == '/';
}

const char *os_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *os_path_parent(const char *path)
{
    size_t size = (size_t)(os_path_name(path) - path);
    return size ? strndup(path, size) : strdup(".");
}

char *os_path_resolve(const char *path)
{
    return realpath(path, NULL);
}
