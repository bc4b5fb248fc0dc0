/* The columns of the ban and admin tables. */
#include "base/text.h"
#include "base/util.h"
#include "console/table/column_tables.h"
#include "console/text/format.h"
#include "wire/value.h"

#define ENTRY ((const mirror_entry *)at->row)

static pt_value id(const column *self, const cell_source *at)
{
    (void)self;
    return pt_uint(ENTRY->entry.id);
}

static pt_value field(const column *self, const cell_source *at)
{
    return column_shown(self->key, pairs_find(&ENTRY->fields, self->key), at);
}

static void as_name(const column *self, const cell_source *at, buffer *out)
{
    pt_value name = field(self, at);
    text_append_name(out, name.kind == PT_TEXT ? name.as.text : "-");
}

static pt_value seconds_left(const column *self, const cell_source *at)
{
    const pt_value *expiry = pairs_find(&ENTRY->fields, "expires_ms");
    double expires_ms;
    (void)self;
    if (!expiry || !value_number(expiry, &expires_ms) || !(expires_ms < 1e15))
        return pt_none();
    return pt_float(MAX(expires_ms - (double)at->session->status.time_ms, 0) / 1000);
}

static void as_time_left(const column *self, const cell_source *at, buffer *out)
{
    pt_value left = seconds_left(self, at);
    if (left.kind == PT_NONE)
        buffer_puts(out, "never");
    else
        format_span(out, (uint64_t)(left.as.real * 1000));
}

static pt_value standing(const column *self, const cell_source *at)
{
    (void)self;
    return pt_text(pairs_find(&ENTRY->fields, "key") ? "admin" : "invited");
}

/* key, title, width, stretches, right, priority, value, format */
const column ban_columns[] = {
    {"id", "ID", 3, true, true, 100, id, NULL},
    {"name", "NAME", 8, true, false, 95, field, as_name},
    {"address", "ADDRESS", 15, true, false, 70, field, NULL},
    {"account", "ACCOUNT", 7, true, false, 40, field, NULL},
    {"ends", "ENDS IN", 9, false, true, 90, seconds_left, as_time_left},
    {"admin", "BY", 6, true, false, 50, field, NULL},
    {"reason", "REASON", 12, true, false, 80, field, NULL},
    {.key = ""},
};

const column admin_columns[] = {
    {"id", "ID", 3, true, true, 10, id, NULL},
    {"name", "NAME", 8, true, false, 100, field, as_name},
    {"role", "ROLE", 9, false, false, 90, field, NULL},
    {"state", "STATE", 7, false, false, 80, standing, NULL},
    {"ends", "ENDS IN", 9, false, true, 70, seconds_left, as_time_left},
    {"key", "KEY", 43, false, false, 20, field, NULL},
    {.key = ""},
};
