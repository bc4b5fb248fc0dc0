/* What the POSIX files that start programs share. */
#ifndef OS_POSIX_SPAWN_H
#define OS_POSIX_SPAWN_H

#include <spawn.h>

#include "base/words.h"

/* posix_spawnp(), with `variables` added to our environment. Returns 0 or an errno value. */
int spawn_process(pid_t *process, const words *arguments, const words *variables,
                  const posix_spawn_file_actions_t *files, const posix_spawnattr_t *attributes);

#endif
