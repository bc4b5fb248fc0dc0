#include "console/table/columns.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "base/text.h"
#include "console/table/column_tables.h"
#include "wire/value.h"

const column *columns_of(row_kind kind)
{
    static const column *const tables[] = {
        [ROWS_PEERS] = peer_columns,     [ROWS_RECORDS] = record_columns,
        [ROWS_EVENTS] = event_columns,   [ROWS_JOINS] = join_columns,
        [ROWS_PACKETS] = packet_columns, [ROWS_BANS] = ban_columns,
        [ROWS_ADMINS] = admin_columns,   [ROWS_SESSIONS] = session_columns};
    return tables[kind];
}

const mirror_feed *feed_of(const session_mirror *session, row_kind kind)
{
    if (kind == ROWS_PACKETS)
        return &session->packets;
    return kind == ROWS_EVENTS || kind == ROWS_JOINS ? &session->events : NULL;
}

bool is_join(const mirror_event *event)
{
    return pairs_find(&event->details, "stage") != NULL;
}

static bool make_dotted(row_kind kind, const char *key, column *out)
{
    char prefix[COLUMN_KEY_SIZE];
    const char *dot = strchr(key, '.');
    if (kind > ROWS_EVENTS || !dot || !dot[1] || strlen(key) >= COLUMN_KEY_SIZE)
        return false;
    text_clean(prefix, sizeof prefix, key, (size_t)(dot - key));
    bool is_detail = kind != ROWS_RECORDS && name_equal(prefix, "detail");
    bool is_field = kind != ROWS_EVENTS && name_valid(dot + 1, "") &&
                    (name_valid(prefix, "") || strcmp(prefix, "*") == 0);
    if (!is_detail && !is_field)
        return false;
    *out = kind == ROWS_EVENTS    ? event_detail_column
           : kind == ROWS_RECORDS ? record_field_column
           : is_detail            ? peer_detail_column
                                  : owned_field_column;
    text_copy(out->key, sizeof out->key, key);
    size_t size = text_copy(out->title, sizeof out->title, dot + 1);
    for (size_t i = 0; i < size; i++)
        out->title[i] = (char)toupper((unsigned char)out->title[i]);
    out->width = MAX(out->width, size + 1);
    return true;
}

bool column_find(row_kind kind, const char *key, column *out, pt_error *error)
{
    suggestion hint = {.typed = key};
    for (const column *fixed = columns_of(kind); fixed->key[0]; fixed++) {
        if (name_equal(fixed->key, key)) {
            *out = *fixed;
            return true;
        }
    }
    if (make_dotted(kind, key, out))
        return true;
    buffer known = {0};
    for (const column *fixed = columns_of(kind); fixed->key[0]; fixed++) {
        suggest(&hint, fixed->key);
        buffer_printf(&known, "%s%s", known.size ? ", " : "; there are ", fixed->key);
    }
    if (kind <= ROWS_EVENTS)
        buffer_puts(&known, kind == ROWS_EVENTS ? " and detail.NAME" : " and Type.field");
    error_set(error, "unknown column \"%s\"%s", key, hint.text[0] ? hint.text : known.data);
    buffer_free(&known);
    return false;
}

bool columns_parse(row_kind kind, const char *list, column **out, size_t *count, pt_error *error)
{
    char key[2 * COLUMN_KEY_SIZE];
    bool ok = true;
    *out = NULL;
    *count = 0;
    while (ok && list_next(&list, key, sizeof key))
        ok = column_find(kind, key, PUSH(*out, *count), error);
    if (ok && *count > 0)
        return true;
    free(*out);
    *out = NULL;
    *count = 0;
    return ok && fail(error, "a table needs at least one column");
}

pt_value column_value(const column *self, const cell_source *at)
{
    return self->value(self, at);
}

void column_format(const column *self, const cell_source *at, buffer *out)
{
    if (self->format) {
        self->format(self, at, out);
        return;
    }
    pt_value value = self->value(self, at);
    value_format(out, &value, NULL, 1);
}

int column_field_of(const column *self, const record_type *type)
{
    size_t prefix = strcspn(self->key, ".");
    if (self->key[0] != '*' &&
        (strncasecmp(type->name, self->key, prefix) != 0 || type->name[prefix]))
        return -1;
    return type_find_field(type, self->key + prefix + 1);
}

int column_field_in(const column *self, const mirror_record *record)
{
    return column_field_of(self, record->type);
}

bool column_in_session(const column *self, const session_mirror *session, pt_error *error)
{
    suggestion hint = {.typed = self->key};
    if (self->value != owned_field_column.value && self->value != record_field_column.value)
        return true;
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        const record_type *type = session->types[i];
        if (type && column_field_of(self, type) >= 0)
            return true;
        for (size_t j = 0; type && j < type->count; j++) {
            char key[COLUMN_KEY_SIZE];
            snprintf(key, sizeof key, "%s.%s", self->key[0] == '*' ? "*" : type->name,
                     type->fields[j].name);
            suggest(&hint, key);
        }
    }
    return fail(error, "this session has no field for the column %s%s", self->key, hint.text);
}

bool column_plausible(const column *self, pt_error *error)
{
    char prefix[COLUMN_KEY_SIZE];
    suggestion hint = {.typed = prefix};
    size_t size = text_clean(prefix, sizeof prefix, self->key, strcspn(self->key, "."));
    suggest(&hint, "detail");
    if (self->value != owned_field_column.value || !hint.text[0])
        return true;
    return fail(error, "%s is a field of the record type \"%s\"; did you mean \"detail%s\"?",
                self->key, prefix, self->key + size);
}

pt_value column_shown(const char *name, const pt_value *value, const cell_source *at)
{
    if (!value)
        return pt_none();
    bool hidden = at->hide_addresses && value->kind != PT_NONE && name_equal(name, "address");
    return hidden ? pt_text("hidden") : *value;
}
