/* The columns of the record table. column.h says how to add one. */
#include "console/table/column.h"
#include "console/text/format.h"
#include "wire/value_text.h"

#define RECORD ((const mirror_record *)at->row)

static pt_value field_at(const cell_source *at, int index)
{
    if (index < 0 || (size_t)index >= RECORD->type->count)
        return pt_none();
    return column_shown(RECORD->type->fields[index].name, &RECORD->cells[index].value, at);
}

COLUMN_VALUE(id, pt_uint(RECORD->entry.id))
COLUMN_VALUE(type, pt_text(RECORD->type->name))
COLUMN_VALUE(owner, RECORD->owner ? pt_uint(RECORD->owner) : pt_none())
COLUMN_VALUE(observer_count,
             pt_uint(RECORD->seen_by_all ? at->session->status.players : RECORD->observer_count))
COLUMN_VALUE(first_field, field_at(at, 0))
COLUMN_VALUE(field, field_at(at, column_field_of(self, RECORD->type)))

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

static void append_field(buffer *out, const cell_source *at, int index)
{
    pt_value value = field_at(at, index);
    value_format(out, &value, index < 0 ? NULL : RECORD->type->fields[index].choices, 1);
}

static void as_fields(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    for (int i = 0; (size_t)i < RECORD->type->count; i++) {
        buffer_printf(out, "%s%s ", i ? "   " : "", RECORD->type->fields[i].name);
        append_field(out, at, i);
    }
}

static void as_field(const column *self, const cell_source *at, buffer *out)
{
    append_field(out, at, column_field_of(self, RECORD->type));
}

/* clang-format off */
const column record_columns[] = {
    {.key = "id", .title = "ID", .width = 4, .priority = 100, .stretches = true,
     .align_right = true, .value = id, .type = COLUMN_NUMBER, .searched = true},
    {.key = "type", .title = "TYPE", .width = 8, .priority = 95, .stretches = true,
     .value = type, .type = COLUMN_TEXT, .searched = true},
    {.key = "owner", .title = "OWNER", .width = 8, .priority = 70, .stretches = true,
     .value = owner, .format = as_owner, .searched = true},
    {.key = "observers", .title = "OBSERVERS", .width = 10, .priority = 20,
     .value = observer_count, .format = as_observers},
    {.key = "fields", .title = "FIELDS", .width = 40, .priority = 90, .stretches = true,
     .value = first_field, .format = as_fields, .searched = true},
    {.key = ""},
};

const column record_field_column = {
    .width = 6, .priority = 65, .stretches = true, .align_right = true,
    .value = field, .format = as_field};
/* clang-format on */
