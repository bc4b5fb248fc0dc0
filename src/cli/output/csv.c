#include "cli/output/csv.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "cli/output/json.h"
#include "os/safe_text.h"

static const char peer_keys[] = "id,slot,name,state,address,transport,rtt_ms,jitter_ms,loss_pct,"
                                "in_bytes_per_s,out_bytes_per_s,sync,host,simulated,joined,details,"
                                "silent_s";

static const char *const keys[] = {
    [ROWS_PEERS] = peer_keys,
    [ROWS_RECORDS] = "id,type,owner,observers",
    [ROWS_EVENTS] = "time,kind,peer,text,details",
    [ROWS_PACKETS] = "time,peer,from,channel,delivery,size,kind,hex,fields",
    [ROWS_BANS] = "id,name,address,account,reason,admin,created,expires",
    [ROWS_ADMINS] = "name,role,key,added,expires"};

/* A leading apostrophe stops a spreadsheet from running the text as a formula. */
static void print_text(const char *text)
{
    buffer safe = {0};
    text_append_safe(&safe, text, false);
    const char *at = buffer_text(&safe);
    char first = at[strspn(at, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stdout);
    for (; *at; at++) {
        if (*at == '"')
            putchar('"');
        putchar(*at);
    }
    putchar('"');
    buffer_free(&safe);
}

static void print_cell(const json_t *value)
{
    if (!value || json_is_null(value))
        return;
    char *dumped = xcheck(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    if (json_is_number(value) || json_is_boolean(value))
        fputs(dumped, stdout);
    else
        print_text(json_is_string(value) ? json_string_value(value) : dumped);
    free(dumped);
}

static void print_cells(const char *titles, const json_t *row)
{
    char key[PT_MAX_NAME + 1];
    for (const char *rest = titles; list_next(&rest, key, sizeof key);) {
        print_cell(json_object_get(row, key));
        fputs(*rest ? "," : "", stdout);
    }
}

/* Every field of every type is a column, named Type.field. With no `record`, prints the titles. */
static void print_fields(const session_mirror *session, const mirror_record *record,
                         const json_t *fields)
{
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        const record_type *type = session->types[i];
        for (size_t j = 0; type && j < type->count; j++) {
            char title[COLUMN_KEY_SIZE];
            putchar(',');
            if (record && record->type == type)
                print_cell(json_object_get(fields, type->fields[j].name));
            if (record)
                continue;
            snprintf(title, sizeof title, "%s.%s", type->name, type->fields[j].name);
            print_text(title);
        }
    }
}

void csv_print_titles(row_kind kind, const session_mirror *session)
{
    fputs(keys[kind], stdout);
    if (kind == ROWS_RECORDS)
        print_fields(session, NULL, NULL);
    fputs("\r\n", stdout);
}

void csv_print_row(row_kind kind, const cell_source *at)
{
    json_t *row = json_of_row(kind, at);
    print_cells(keys[kind], row);
    if (kind == ROWS_RECORDS)
        print_fields(at->session, at->row, json_object_get(row, "fields"));
    fputs("\r\n", stdout);
    json_decref(row);
}

void csv_print_objects(const char *titles, const json_t *rows)
{
    printf("%s\r\n", titles);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        print_cells(titles, json_array_get(rows, i));
        fputs("\r\n", stdout);
    }
}
