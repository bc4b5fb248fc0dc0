/* Environment variables, and the user's folders that they name. */
#ifndef OS_ENV_H
#define OS_ENV_H

#include "peertop/types.h"

/* Returns NULL if it is not set. The pointer stays the same until the variable changes. */
const char *os_getenv(const char *name);
/* Returns NULL if it is not known. */
const char *os_home_dir(void);
/* peertop's folders for configuration and for state, which may not exist yet. The caller frees the
 * path. They return NULL on failure. */
char *os_config_dir(pt_error *error);
char *os_state_dir(pt_error *error);

#endif
