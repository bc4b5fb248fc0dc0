#include "cli/common/follow_records.h"

#include <stdio.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "cli/output/output.h"
#include "console/export/csv.h"
#include "console/export/json.h"
#include "console/export/record_changes.h"
#include "os/signal.h"

#define SHARED_KEYS "time,change,reason,id,type,owner"

/* One value that a change sets. Either may be NULL. */
typedef struct assignment {
    const char *name;
    const json_t *value, *previous;
} assignment;

enum { MOST_ASSIGNMENTS = PT_MAX_FIELDS + 2 };

/* The owner and the observers get names that no field can have. */
static size_t list_assignments(json_t *change, assignment out[MOST_ASSIGNMENTS])
{
    const json_t *previous_owner = json_object_get(change, "previous_owner");
    const json_t *observers = json_object_get(change, "observers");
    const json_t *previous = json_object_get(change, "previous");
    json_t *fields = json_object_get(change, "fields");
    size_t count = 0;
    if (previous_owner)
        out[count++] = (assignment){.name = "(owner)",
                                    .value = json_object_get(change, "owner"),
                                    .previous = previous_owner};
    if (observers)
        out[count++] = (assignment){.name = "(observers)", .value = observers};
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at))
        out[count++] =
            (assignment){.name = json_object_iter_key(at),
                         .value = json_object_iter_value(at),
                         .previous = json_object_get(previous, json_object_iter_key(at))};
    return count;
}

static void print_as_json(json_t *change)
{
    char *text = json_text(change);
    puts(text);
    free(text);
}

/* A line for each value, because types can appear after the titles have been printed. */
static void print_as_csv(json_t *change)
{
    assignment all[MOST_ASSIGNMENTS] = {0};
    size_t count = list_assignments(change, all);
    char key[PT_MAX_NAME + 1];
    buffer shared = {0}, lines = {0};
    for (const char *rest = SHARED_KEYS; list_next(&rest, key, sizeof key);) {
        csv_append_cell(&shared, json_object_get(change, key));
        buffer_puts(&shared, ",");
    }
    for (size_t i = 0; i < MAX(count, 1); i++) {
        buffer_puts(&lines, buffer_text(&shared));
        if (all[i].name)
            csv_append_text(&lines, all[i].name);
        buffer_puts(&lines, ",");
        csv_append_cell(&lines, all[i].value);
        buffer_puts(&lines, ",");
        csv_append_cell(&lines, all[i].previous);
        buffer_puts(&lines, "\r\n");
    }
    print_buffer(&lines);
    buffer_free(&shared);
    json_decref(change);
}

static void append_value(buffer *out, const char *before, const json_t *value)
{
    char *dumped = xcheck(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    const char *text = json_is_string(value) ? json_string_value(value) : dumped;
    buffer_printf(out, "%s%s", before, json_is_null(value) ? "-" : text);
    free(dumped);
}

static void print_as_text(json_t *change)
{
    assignment all[MOST_ASSIGNMENTS];
    size_t count = list_assignments(change, all);
    const char *reason = json_string_value(json_object_get(change, "reason"));
    buffer line = {0};
    append_value(&line, "", json_object_get(change, "time"));
    buffer_printf(&line, "  %-7s", json_string_value(json_object_get(change, "change")));
    append_value(&line, "  ", json_object_get(change, "type"));
    append_value(&line, " ", json_object_get(change, "id"));
    if (reason)
        buffer_printf(&line, " (%s)", reason);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&line, "   %s", all[i].name);
        if (all[i].previous)
            append_value(&line, " ", all[i].previous);
        append_value(&line, all[i].previous ? " -> " : " ", all[i].value);
    }
    print_line("%s", buffer_text(&line));
    buffer_free(&line);
    json_decref(change);
}

exit_status follow_records(cli_connection *connection, const filter *only, table_form form)
{
    static void (*const printers[])(json_t *) = {
        [FORM_TEXT] = print_as_text, [FORM_JSON] = print_as_json, [FORM_CSV] = print_as_csv};
    record_changes changes = {.only = only,
                              .hide_addresses = connection->settings.hide_addresses,
                              .report = printers[form]};
    exit_status status = STATUS_DONE;
    if (form == FORM_CSV)
        fputs(SHARED_KEYS ",field,value,previous\r\n", stdout);
    while (status == STATUS_DONE && !os_stop_requested()) {
        record_changes_update(&changes, client_mirror(connection->client));
        if (fflush(stdout) != 0 || ferror(stdout))
            break;
        status = cli_connection_follow(connection);
    }
    record_changes_free(&changes);
    return status;
}
