#include "os/env.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/util.h"

const char *os_getenv(const char *name)
{
    return getenv(name);
}

const char *os_home_dir(void)
{
    return getenv("HOME");
}

static char *xdg_dir(const char *variable, const char *under_home, pt_error *error)
{
    const char *base = getenv(variable);
    const char *home = os_home_dir();
    bool has_base = base && base[0] == '/';
    if (!has_base && (!home || !home[0])) {
        error_set(error, "cannot tell where to keep peertop's files: set HOME or %s", variable);
        return NULL;
    }
    char *path =
        has_base ? text_format("%s/peertop", base) : text_format("%s/%s/peertop", home, under_home);
    if (!path)
        error_set(error, "out of memory");
    return path;
}

char *os_config_dir(pt_error *error)
{
    return xdg_dir("XDG_CONFIG_HOME", ".config", error);
}

char *os_state_dir(pt_error *error)
{
    return xdg_dir("XDG_STATE_HOME", ".local/state", error);
}
