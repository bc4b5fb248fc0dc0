#include "console/table/type_columns.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/text.h"
#include "wire/value.h"

/* Numbers start with room to grow, so that a sign or one more digit moves nothing. */
enum { WHOLE_WIDTH = 4, REAL_WIDTH = 7, FLAG_WIDTH = 3 };

const record_type *record_type_named(const session_mirror *session, const char *name)
{
    for (size_t i = 0; *name && i < PT_MAX_TYPES; i++)
        if (session->types[i] && name_equal(session->types[i]->name, name))
            return session->types[i];
    return NULL;
}

record_type record_type_duplicate(const record_type *type)
{
    record_type copy = {.name = xstrdup(type->name)};
    for (const pt_field *field = type->fields; field < type->fields + type->count; field++)
        *PUSH(copy.fields, copy.count) =
            (pt_field){.name = xstrdup(field->name),
                       .kind = field->kind,
                       .choices = field->choices ? xstrdup(field->choices) : NULL};
    return copy;
}

static size_t usual_width(const pt_field *field)
{
    char choice[PT_MAX_NAME + 1];
    size_t longest = FLAG_WIDTH;
    if (field->kind == PT_INT || field->kind == PT_UINT)
        return WHOLE_WIDTH;
    if (field->kind == PT_FLOAT || kind_axes(field->kind))
        return REAL_WIDTH;
    for (const char *rest = field->choices; list_next(&rest, choice, sizeof choice);)
        longest = MAX(longest, strlen(choice));
    return longest;
}

/* Makes the column of a field, or with an `axis` of 0 to 3, of one component. */
static column type_column(const record_type *type, size_t field, int axis)
{
    const pt_field *of = &type->fields[field];
    column made = record_field_column;
    snprintf(made.key, sizeof made.key, "%s.%s%s%.*s", type->name, of->name, axis < 0 ? "" : ".",
             axis >= 0, &COLUMN_AXES[MAX(axis, 0)]);
    size_t size = text_copy(made.title, sizeof made.title, strchr(made.key, '.') + 1);
    for (size_t i = 0; i < size; i++)
        made.title[i] = (char)toupper((unsigned char)made.title[i]);
    made.width = usual_width(of);
    made.align_right = of->kind != PT_TEXT && of->kind != PT_ENUM && of->kind != PT_BOOL;
    return made;
}

static bool has_prefix(const char *name, const char *type)
{
    size_t size = strlen(type);
    return ascii_ncasecmp(name, type, size) == 0 && name[size] == '.';
}

bool type_column_find(const char *type, const char *name, column *out, pt_error *error)
{
    char key[3 * COLUMN_KEY_SIZE];
    bool complete = strchr(name, '.') ? has_prefix(name, type) || has_prefix(name, "*")
                                      : column_find_builtin(ROWS_RECORDS, name) != NULL;
    snprintf(key, sizeof key, "%s%s%s", complete ? "" : type, complete ? "" : ".", name);
    if (column_find(ROWS_RECORDS, key, out, NULL))
        return true;
    return fail(error,
                "\"%s\" is not a column; write a field such as hp, a component such as "
                "position.x, or id, owner, observers or fields",
                name);
}

const char *type_column_name(const char *type, const column *of)
{
    column found;
    const char *bare = has_prefix(of->key, type) ? of->key + strlen(type) + 1 : of->key;
    bool same = type_column_find(type, bare, &found, NULL) && name_equal(found.key, of->key);
    return same ? bare : of->key;
}

static bool has_column(const column *columns, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(columns[i].key, key) == 0)
            return true;
    return false;
}

/* With an `axis` of -1, adds all of a vector's components. */
static void add_field(const record_type *type, size_t field, int axis, column **out, size_t *count)
{
    int axes = (int)kind_axes(type->fields[field].kind);
    int first = axis < 0 && axes ? 0 : axis;
    for (int each = first; each <= (axis < 0 ? axes - 1 : axis); each++) {
        column made = type_column(type, field, each);
        if (!has_column(*out, *count, made.key))
            *PUSH(*out, *count) = made;
    }
}

static bool is_listed(const record_type *type, size_t field, const char *list)
{
    char name[2 * COLUMN_KEY_SIZE];
    column found;
    while (list_next(&list, name, sizeof name))
        if (type_column_find(type->name, name, &found, NULL) &&
            column_field_of(&found, type) == (int)field && column_axis_of(&found, type) < 0)
            return true;
    return false;
}

bool type_columns_parse(const record_type *type, const char *list, column **out, size_t *count,
                        pt_error *error)
{
    char name[2 * COLUMN_KEY_SIZE];
    column found;
    *out = NULL;
    *count = 0;
    for (const char *rest = list; list_next(&rest, name, sizeof name);) {
        if (!type_column_find(type->name, name, &found, error))
            return false;
        int field = column_field_of(&found, type);
        if (field >= 0) {
            add_field(type, (size_t)field, column_axis_of(&found, type), out, count);
        } else if (strcmp(found.key, "fields") != 0 || type->count == 0) {
            *PUSH(*out, *count) = found;
        } else {
            for (size_t i = 0; i < type->count; i++)
                if (!is_listed(type, i, list))
                    add_field(type, i, -1, out, count);
        }
    }
    if (*count == 0)
        return fail(error, "a table needs at least one column");
    return true;
}
