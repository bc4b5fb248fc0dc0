/* The columns of the record table. column.h says how to add one. */
#include "console/table/record_columns.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "console/text/field_text.h"
#include "console/text/format.h"
#include "wire/value.h"

#define RECORD ((const mirror_record *)at->row)

/* Looks for "field", or for "field.x" if that field is a vector. */
static int find_field(const record_type *type, const char *name, int *axis)
{
    char bare[COLUMN_KEY_SIZE];
    const char *dot = strchr(name, '.');
    *axis = -1;
    if (!dot)
        return type_find_field(type, name);
    if (!column_names_axis(dot + 1))
        return -1;
    text_clean(bare, sizeof bare, name, (size_t)(dot - name));
    int field = type_find_field(type, bare);
    int wanted = (int)strcspn(COLUMN_AXES, (char[]){(char)tolower((unsigned char)dot[1]), 0});
    if (field < 0 || (size_t)wanted >= kind_axes(type->fields[field].kind))
        return -1;
    *axis = wanted;
    return field;
}

/* A key such as "a.x" is the field x of the type a if there is one, and otherwise a component. */
static int locate(const column *self, const record_type *type, int *axis)
{
    size_t prefix = strcspn(self->key, ".");
    *axis = -1;
    if (!self->key[prefix])
        return -1;
    bool of_type = self->key[0] == '*' ||
                   (ascii_ncasecmp(type->name, self->key, prefix) == 0 && !type->name[prefix]);
    int field = of_type ? find_field(type, self->key + prefix + 1, axis) : -1;
    return field >= 0 ? field : find_field(type, self->key, axis);
}

bool column_names_axis(const char *text)
{
    return *text && !text[1] && strchr(COLUMN_AXES, tolower((unsigned char)*text));
}

int column_field_of(const column *self, const record_type *type)
{
    return locate(self, type, &(int){0});
}

int column_axis_of(const column *self, const record_type *type)
{
    int axis;
    locate(self, type, &axis);
    return axis;
}

pt_value column_component(pt_value value, int axis)
{
    return axis >= 0 && kind_axes(value.kind) ? pt_float(value.as.vector[axis]) : value;
}

static pt_value field_at(const cell_source *at, int index)
{
    if (index < 0 || (size_t)index >= RECORD->type->count)
        return pt_none();
    if (!at->hide_addresses)
        return record_value(RECORD, (size_t)index);
    pt_value value = record_value(RECORD, (size_t)index);
    return column_shown(RECORD->type->fields[index].name, &value, at);
}

COLUMN_VALUE(id, pt_uint(RECORD->id))
COLUMN_VALUE(type, pt_text(RECORD->type->name))
COLUMN_VALUE(owner, RECORD->owner ? pt_uint(RECORD->owner) : pt_none())
COLUMN_VALUE(observer_count,
             pt_uint(RECORD->seen_by_all ? at->session->status.players : RECORD->observer_count))
COLUMN_VALUE(first_field, field_at(at, 0))

static struct cached_field locate_in(const column *self, const cell_source *at)
{
    field_cache *cache = at->fields;
    for (size_t i = 0; cache && i < COUNT(cache->items); i++)
        if (cache->items[i].of == self && cache->items[i].type == RECORD->type)
            return cache->items[i];
    struct cached_field found = {.of = self, .type = RECORD->type};
    found.index = locate(self, RECORD->type, &found.axis);
    if (cache)
        cache->items[cache->added++ % COUNT(cache->items)] = found;
    return found;
}

static pt_value field(const column *self, const cell_source *at)
{
    struct cached_field found = locate_in(self, at);
    if (found.axis < 0)
        return field_at(at, found.index);
    return column_component(field_at(at, found.index), found.axis);
}

static void as_owner(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    if (RECORD->owner)
        format_peer(out, at->session, RECORD->owner);
    else
        buffer_puts(out, "-");
}

static void as_observers(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    format_observers(out, RECORD);
}

static void append_field(buffer *out, const cell_source *at, int index, int axis)
{
    pt_value value = field_at(at, index);
    format_field(out, &value, index < 0 ? NULL : RECORD->type->fields[index].choices, axis);
}

static void as_fields(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    for (int i = 0; (size_t)i < RECORD->type->count; i++) {
        buffer_puts(out, i ? "   " : "");
        buffer_puts(out, RECORD->type->fields[i].name);
        buffer_puts(out, " ");
        append_field(out, at, i, -1);
    }
}

static void as_field(const column *self, const cell_source *at, buffer *out)
{
    struct cached_field found = locate_in(self, at);
    append_field(out, at, found.index, found.axis);
}

/* filter/record_search.c knows which of these are searched. */
/* clang-format off */
const column record_columns[] = {
    {.key = "id", .title = "ID", .width = 4, .priority = 100, .stretches = true,
     .align_right = true, .value = id, .type = COLUMN_NUMBER, .searched = true},
    {.key = "type", .title = "TYPE", .width = 8, .priority = 95, .stretches = true,
     .value = type, .type = COLUMN_TEXT, .searched = true},
    {.key = "owner", .title = "OWNER", .width = 8, .priority = 70, .stretches = true,
     .value = owner, .format = as_owner, .searched = true},
    {.key = "observers", .title = "OBSERVERS", .width = 9, .priority = 20,
     .value = observer_count, .format = as_observers},
    {.key = "fields", .title = "FIELDS", .width = 48, .priority = 90, .stretches = true,
     .value = first_field, .format = as_fields, .searched = true},
    {.key = ""},
};

const column record_field_column = {
    .width = 6, .priority = 65, .stretches = true, .align_right = true,
    .value = field, .format = as_field};
/* clang-format on */
