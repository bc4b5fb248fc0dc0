#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/util.h"
#include "os/posix/spawn.h"

extern char **environ;

static bool is_overridden(const char *entry, const words *variables)
{
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], entry, strcspn(entry, "=") + 1) == 0)
            return true;
    return false;
}

/* Copies the pointers to a NULL-terminated array with room for `extra` more. */
static char **to_array(const words *list, size_t extra)
{
    char **array = calloc(list->count + extra + 1, sizeof *array);
    for (size_t i = 0; array && i < list->count; i++)
        array[i] = list->items[i];
    return array;
}

static char **make_environment(const words *variables)
{
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    char **all = to_array(variables, inherited);
    for (size_t i = 0, used = variables->count; all && i < inherited; i++)
        if (!is_overridden(environ[i], variables))
            all[used++] = environ[i];
    return all;
}

int spawn_process(pid_t *process, const words *arguments, const words *variables,
                  const posix_spawn_file_actions_t *files, const posix_spawnattr_t *attributes)
{
    char **argv = to_array(arguments, 0);
    char **environment = make_environment(variables);
    int cause = argv && environment ? posix_spawnp(process, argv[0] ? argv[0] : "", files,
                                                   attributes, argv, environment)
                                    : ENOMEM;
    free(argv);
    free(environment);
    return cause;
}

static int spawn_detached(pid_t *process, const words *arguments, const words *variables)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    posix_spawn_file_actions_init(&files);
    for (int descriptor = 0; descriptor <= 2; descriptor++)
        posix_spawn_file_actions_addopen(&files, descriptor, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int cause = spawn_process(process, arguments, variables, &files, &attributes);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

bool os_process_run(const words *arguments, const words *variables, pt_error *error)
{
    pid_t process = 0;
    int cause = spawn_detached(&process, arguments, variables);
    if (cause != 0)
        return fail(error, "could not start: %s", strerror(cause));
    int status = 0;
    waitpid(process, &status, 0);
    if (!WIFEXITED(status))
        return fail(error, "failed: signal %d", WTERMSIG(status));
    if (status != 0)
        return fail(error, "failed: exit status %d", WEXITSTATUS(status));
    return true;
}
