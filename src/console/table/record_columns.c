/* The columns of the record table. */
#include "console/table/column_tables.h"
#include "console/text/format.h"
#include "wire/value.h"

#define RECORD ((const mirror_record *)at->row)

static pt_value id(const column *self, const cell_source *at)
{
    (void)self;
    return pt_uint(RECORD->entry.id);
}

static pt_value type(const column *self, const cell_source *at)
{
    (void)self;
    return pt_text(RECORD->type->name);
}

static pt_value owner(const column *self, const cell_source *at)
{
    (void)self;
    return RECORD->owner ? pt_uint(RECORD->owner) : pt_none();
}

static void as_owner(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    if (RECORD->owner)
        format_peer(out, at->session, RECORD->owner);
    else
        buffer_puts(out, "-");
}

static pt_value observer_count(const column *self, const cell_source *at)
{
    (void)self;
    return pt_uint(RECORD->seen_by_all ? at->session->status.players : RECORD->observer_count);
}

static void as_observers(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    format_observers(out, RECORD);
}

static pt_value shown(const cell_source *at, int index)
{
    if (index < 0 || (size_t)index >= RECORD->type->count)
        return pt_none();
    return column_shown(RECORD->type->fields[index].name, &RECORD->cells[index].value, at);
}

static pt_value first_field(const column *self, const cell_source *at)
{
    (void)self;
    return shown(at, 0);
}

static void append_field(buffer *out, const cell_source *at, int index)
{
    pt_value value = shown(at, index);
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

static pt_value field(const column *self, const cell_source *at)
{
    return shown(at, column_field_in(self, RECORD));
}

static void as_field(const column *self, const cell_source *at, buffer *out)
{
    append_field(out, at, column_field_in(self, RECORD));
}

const column record_field_column = {"", "", 6, true, true, 65, field, as_field};

/* key, title, width, stretches, right, priority, value, format */
const column record_columns[] = {
    {"id", "ID", 4, true, true, 100, id, NULL},
    {"type", "TYPE", 8, true, false, 95, type, NULL},
    {"owner", "OWNER", 8, true, false, 70, owner, as_owner},
    {"observers", "OBSERVERS", 10, false, false, 20, observer_count, as_observers},
    {"fields", "FIELDS", 40, true, false, 90, first_field, as_fields},
    {.key = ""},
};
