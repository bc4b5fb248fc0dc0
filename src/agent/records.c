/* Record types, and the agent's copy of each record. */
#include <stdlib.h>
#include <string.h>

#include "agent/state.h"
#include "base/parse.h"
#include "base/util.h"
#include "wire/value.h"

int pt_agent_add_type(pt_agent *agent, const char *name, const pt_field *fields, size_t count,
                      pt_error *error)
{
    size_t number = table_count(&agent->tables[TABLE_TYPES]);
    record_type type;
    if (!type_copy(&type, name, fields, count, error))
        return -1;
    bool ok = number < PT_MAX_TYPES || fail(error, "more than %d record types", PT_MAX_TYPES);
    for (size_t i = 0; ok && i < number; i++)
        ok = !name_equal(agent->types[i]->type.name, name) ||
             fail(error, "the type %s is already declared", name);
    type_row *added = ok ? table_add(&agent->tables[TABLE_TYPES], number + 1, sizeof *added) : NULL;
    if (!added) {
        if (ok)
            error_set(error, "out of memory");
        type_release(&type);
        return -1;
    }
    added->type = type;
    agent->types[number] = added;
    return (int)number;
}

void type_row_write(pt_writer *out, const void *member, pt_role role)
{
    const type_row *declared = member;
    (void)role;
    draft row_out = message_begin(out, ADMIN_TYPE);
    put_uint(row_out, TYPE_NUMBER, declared->base.entry.id - 1);
    type_write(put_key(row_out, TYPE_DEFINITION), &declared->type);
}

void type_row_release(void *member)
{
    type_release(&((type_row *)member)->type);
}

static bool all_fit(const record_type *type, const pt_value *values)
{
    for (size_t i = 0; values && i < type->count; i++) {
        pt_value value = values[i];
        if (value.kind != type->fields[i].kind && !value_convert(&value, type->fields[i].kind))
            return false;
    }
    return true;
}

static bool store_field(pt_agent *agent, record_row *record, size_t field, pt_value value)
{
    bool changed = false;
    bool ok = value_convert(&value, record->of->type.fields[field].kind) &&
              value_store(&record->values[field], &value, &changed);
    if (changed)
        table_touch(&agent->tables[TABLE_RECORDS], record);
    return ok;
}

static record_row *find_or_add(pt_agent *agent, pt_id id, const type_row *of)
{
    table *records = &agent->tables[TABLE_RECORDS];
    record_row *record = table_find(records, id);
    if (record && record->of == of)
        return record;
    if (record)
        pt_agent_remove_record(agent, id);
    if (table_count(records) >= PT_MAX_RECORDS)
        return NULL;
    record = table_add(records, id, sizeof *record + of->type.count * sizeof(pt_value));
    if (record) {
        record->of = of;
        record->seen_by_all = true;
    }
    return record;
}

bool pt_agent_set_record(pt_agent *agent, pt_id id, int type, pt_id owner, const pt_value *values)
{
    const type_row *of = type >= 0 && type < PT_MAX_TYPES ? agent->types[type] : NULL;
    record_row *record = id && of && all_fit(&of->type, values) ? find_or_add(agent, id, of) : NULL;
    if (!record)
        return false;
    if (record->owner != owner)
        table_touch(&agent->tables[TABLE_RECORDS], record);
    record->owner = owner;
    /* Most calls come between two refreshes, when a plain value need not even be compared. */
    bool due = table_is_due(&agent->tables[TABLE_RECORDS], record);
    for (size_t i = 0; values && i < of->type.count; i++) {
        if (due && values[i].kind == of->type.fields[i].kind && values[i].kind != PT_TEXT)
            record->values[i] = values[i];
        else if (!store_field(agent, record, i, values[i]))
            return false;
    }
    return true;
}

bool pt_agent_set_field(pt_agent *agent, pt_id id, size_t field, pt_value value)
{
    record_row *record = table_find(&agent->tables[TABLE_RECORDS], id);
    return record && field < record->of->type.count && store_field(agent, record, field, value);
}

static bool same_observers(const record_row *record, const pt_id *peers, size_t count)
{
    if (record->seen_by_all != !peers || record->observer_count != count)
        return false;
    for (size_t i = 0; peers && i < count; i++)
        if (record->observers[i] != peers[i])
            return false;
    return true;
}

bool pt_agent_set_observers(pt_agent *agent, pt_id id, const pt_id *peers, size_t count)
{
    record_row *record = table_find(&agent->tables[TABLE_RECORDS], id);
    count = peers ? count : 0;
    if (!record || count > PT_MAX_OBSERVERS)
        return false;
    if (same_observers(record, peers, count))
        return true;
    for (size_t i = 0; i < count; i++)
        if (peers[i] > UINT32_MAX)
            return false;
    uint32_t *observers = count ? malloc(count * sizeof *observers) : NULL;
    if (count && !observers)
        return false;
    for (size_t i = 0; i < count; i++)
        observers[i] = (uint32_t)peers[i];
    free(record->observers);
    record->observers = observers;
    record->observer_count = (uint32_t)count;
    record->seen_by_all = !peers;
    table_touch(&agent->tables[TABLE_RECORDS], record);
    return true;
}

void record_release(void *member)
{
    record_row *record = member;
    values_release(record->values, record->of->type.count);
    free(record->observers);
}

bool pt_agent_remove_record(pt_agent *agent, pt_id id)
{
    record_row *record = table_find(&agent->tables[TABLE_RECORDS], id);
    if (!record)
        return false;
    record_release(record);
    table_remove(&agent->tables[TABLE_RECORDS], record);
    return true;
}

void record_write(pt_writer *out, const void *member, pt_role role)
{
    const record_row *record = member;
    const record_type *type = &record->of->type;
    draft row_out = message_begin(out, ADMIN_RECORD);
    put_uint(row_out, RECORD_ID, record->base.entry.id);
    put_uint(row_out, RECORD_TYPE, record->of->base.entry.id - 1);
    if (record->owner)
        put_uint(row_out, RECORD_OWNER, record->owner);
    if (!record->seen_by_all) {
        pt_write_array(put_key(row_out, RECORD_OBSERVERS), record->observer_count);
        for (size_t i = 0; i < record->observer_count; i++)
            pt_write_uint(out, record->observers[i]);
    }
    int withheld = sees_addresses(role) ? -1 : type_find_field(type, "address");
    pt_write_array(put_key(row_out, RECORD_VALUES), type->count);
    for (size_t i = 0; i < type->count; i++) {
        if ((int)i == withheld)
            pt_write_null(out);
        else
            value_write(out, &record->values[i]);
    }
}
