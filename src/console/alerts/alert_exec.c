#include "console/alerts/alert_exec.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "app/xalloc.h"
#include "base/words.h"
#include "wire/value.h"

extern char **environ;

typedef struct program {
    words line, environment;
    int cause;  /* why it could not start; 0 if it did */
    int status; /* from waitpid() */
} program;

static void note_failure(session_mirror *mirror, const char *alert, const char *what,
                         const char *why)
{
    char *text = xcheck(text_format("%s: its program %s: %s", alert, what, why));
    mirror_note(mirror, "alert", 0, text);
    free(text);
}

/* An unknown value is empty. */
static void export(words *environment, const char *prefix, const char *name, pt_value value,
                   const char *choices)
{
    buffer entry = {0};
    buffer_puts(&entry, prefix);
    for (; *name; name++)
        buffer_printf(&entry, "%c", *name == '-' ? '_' : toupper((unsigned char)*name));
    buffer_puts(&entry, "=");
    if (value.kind != PT_NONE)
        value_format(&entry, &value, choices, VALUE_EXACT);
    *PUSH(environment->items, environment->count) = xcheck(buffer_take(&entry));
}

static void export_row(words *environment, row_kind kind, const cell_source *at)
{
    const mirror_record *record = kind == ROWS_RECORDS ? at->row : NULL;
    for (const column *one = columns_of(kind); one->key[0]; one++)
        if (strcmp(one->key, "history") != 0 && strcmp(one->key, "fields") != 0)
            export(environment, "PEERTOP_", one->key, column_value(one, at), NULL);
    for (size_t i = 0; record && i < record->type->count; i++) {
        const pt_field *field = &record->type->fields[i];
        export(environment, "PEERTOP_FIELD_", field->name,
               column_shown(field->name, &record->cells[i].value, at), field->choices);
    }
}

static void inherit(words *environment)
{
    size_t own = environment->count;
    for (char **entry = environ; *entry; entry++) {
        bool taken = false;
        for (size_t i = 0; i < own; i++)
            taken |= strncmp(environment->items[i], *entry, strcspn(*entry, "=") + 1) == 0;
        if (!taken && !words_add(environment, *entry))
            out_of_memory();
    }
}

/* It gets no terminal to write over, and a process group that Ctrl+C does not reach. */
static int spawn(pid_t *process, words *line, words *environment)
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
    *PUSH(line->items, line->count) = NULL;
    *PUSH(environment->items, environment->count) = NULL;
    const char *name = line->items[0];
    int cause = posix_spawnp(process, name ? name : "", &files, &attributes, line->items,
                             environment->items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

static void run_program(void *data)
{
    program *self = data;
    pid_t process;
    self->cause = spawn(&process, &self->line, &self->environment);
    if (self->cause == 0)
        waitpid(process, &self->status, 0);
}

static void release_program(void *data)
{
    program *self = data;
    words_free(&self->line);
    words_free(&self->environment);
    free(self);
}

void alert_exec_start(alert_exec *self, const profile_alert *alert, const char *session,
                      session_mirror *mirror, const cell_source *at)
{
    struct running_hook *place = self->running;
    while (place < self->running + COUNT(self->running) && place->program)
        place++;
    if (place == self->running + COUNT(self->running)) {
        note_failure(mirror, alert->name, "was not run", "eight are still running");
        return;
    }
    program *wanted = xcheck(calloc(1, sizeof *wanted));
    pt_error error;
    if (!words_split(alert->run, &wanted->line, NULL))
        out_of_memory();
    export(&wanted->environment, "PEERTOP_", "alert", pt_text(alert->name), NULL);
    export(&wanted->environment, "PEERTOP_", "session", pt_text(session), NULL);
    export_row(&wanted->environment, (row_kind)alert->rows, at);
    inherit(&wanted->environment);
    place->alert = alert->name;
    place->program = task_start(run_program, release_program, wanted, &error);
    if (!place->program)
        note_failure(mirror, alert->name, "could not start", error.text);
}

static void note_end(session_mirror *mirror, const char *alert, const program *ended)
{
    int status = ended->status;
    if (ended->cause)
        note_failure(mirror, alert, "could not start", strerror(ended->cause));
    if (status == 0)
        return;
    char *why = xcheck(WIFEXITED(status) ? text_format("exit status %d", WEXITSTATUS(status))
                                         : text_format("signal %d", WTERMSIG(status)));
    note_failure(mirror, alert, "failed", why);
    free(why);
}

void alert_exec_reap(alert_exec *self, session_mirror *mirror)
{
    for (size_t i = 0; i < COUNT(self->running); i++) {
        struct running_hook *one = &self->running[i];
        if (!one->program || !task_done(one->program))
            continue;
        note_end(mirror, one->alert, task_data(one->program));
        task_release(one->program);
        one->program = NULL;
    }
}

void alert_exec_free(alert_exec *self)
{
    for (size_t i = 0; i < COUNT(self->running); i++)
        task_release(self->running[i].program);
    *self = (alert_exec){0};
}
