#include "console/alerts/alert_exec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/words.h"
#include "os/process.h"
#include "wire/value.h"

typedef struct program {
    words line, environment;
    bool ok;
    pt_error error;
} program;

static void note_failure(session_mirror *mirror, const char *alert, const char *what)
{
    char *text = xcheck(text_format("%s: its program %s", alert, what));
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

static void run_program(void *data)
{
    program *self = data;
    self->ok = os_process_run(&self->line, &self->environment, &self->error);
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
    while (place < self->running + COUNT(self->running) && place->queue.pending)
        place++;
    if (place == self->running + COUNT(self->running)) {
        note_failure(mirror, alert->name, "was not run: eight are still running");
        return;
    }
    program *wanted = xcheck(calloc(1, sizeof *wanted));
    pt_error error;
    if (!words_split(alert->run, &wanted->line, NULL))
        out_of_memory();
    export(&wanted->environment, "PEERTOP_", "alert", pt_text(alert->name), NULL);
    export(&wanted->environment, "PEERTOP_", "session", pt_text(session), NULL);
    export_row(&wanted->environment, (row_kind)alert->rows, at);
    place->alert = alert->name;
    if (workqueue_submit(&place->queue, run_program, wanted, &error))
        return;
    error_prefix(&error, "could not start: ");
    note_failure(mirror, alert->name, error.text);
    release_program(wanted);
}

void alert_exec_reap(alert_exec *self, session_mirror *mirror)
{
    for (size_t i = 0; i < COUNT(self->running); i++) {
        struct running_hook *one = &self->running[i];
        program *ended = workqueue_collect(&one->queue);
        if (!ended)
            continue;
        if (!ended->ok)
            note_failure(mirror, one->alert, ended->error.text);
        release_program(ended);
        workqueue_abandon(&one->queue, release_program); /* ends the idle thread */
    }
}

void alert_exec_free(alert_exec *self)
{
    for (size_t i = 0; i < COUNT(self->running); i++)
        workqueue_abandon(&self->running[i].queue, release_program);
}
