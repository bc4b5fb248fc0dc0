#include "agent/tables/records.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/core/refused_calls.h"
#include "agent/tables/traffic.h"
#include "base/parse.h"
#include "wire/record_type.h"
#include "wire/value.h"

/* The row's id is the type's number plus one. */
typedef struct type_row {
    row base;
    record_type type;
} type_row;

typedef struct record_row {
    row base;
    const type_row *of;
    pt_id owner;
    bool seen_by_all;
    uint32_t observer_count;
    uint32_t *observers;
    pt_value values[];
} record_row;

static bool check_new_type(const pt_agent *agent, const char *name, pt_error *error)
{
    if (table_count(&agent->tables[TABLE_TYPES]) >= PT_MAX_TYPES)
        return fail(error, "more than %d record types", PT_MAX_TYPES);
    for (size_t i = 0; i < PT_MAX_TYPES; i++)
        if (agent->types[i] && name_equal(agent->types[i]->type.name, name))
            return fail(error, "the type %s is already declared", name);
    return true;
}

static size_t first_free_number(const pt_agent *agent)
{
    size_t number = 0;
    while (agent && number < PT_MAX_TYPES && agent->types[number])
        number++;
    return number;
}

static bool add_type(pt_agent *agent, size_t number, const char *name, const pt_field *fields,
                     size_t count, pt_error *error)
{
    record_type type;
    if (!check_not_null(agent, error) || !type_copy(&type, name, fields, count, error))
        return false;
    bool allowed = check_new_type(agent, name, error);
    type_row *added =
        allowed ? table_add(&agent->tables[TABLE_TYPES], number + 1, sizeof *added) : NULL;
    if (added)
        added->type = type;
    if (!added || !traffic_add_type(agent, number, &added->type)) {
        if (added)
            table_remove(&agent->tables[TABLE_TYPES], added);
        type_release(&type);
        return allowed ? fail_memory(error) : false;
    }
    agent->types[number] = added;
    return true;
}

int pt_agent_add_type(pt_agent *agent, const char *name, const pt_field *fields, size_t count,
                      pt_error *error)
{
    pt_error why;
    size_t number = first_free_number(agent);
    if (add_type(agent, number, name, fields, count, &why))
        return (int)number;
    refuse_error_in(agent, __func__, &why, error);
    return -1;
}

void type_row_write(pt_writer *out, const void *member, pt_role role)
{
    const type_row *declared = member;
    (void)role;
    draft row_out = message_begin(out, ADMIN_TYPE);
    put_uint(row_out, TYPE_NUMBER, row_id(declared) - 1);
    type_write(put_key(row_out, TYPE_DEFINITION), &declared->type);
}

void type_row_release(void *member)
{
    type_release(&((type_row *)member)->type);
}

/* Refuses the call and returns NULL if there is no such record or the agent is NULL. */
static record_row *require_record(pt_agent *agent, const char *function, pt_id id)
{
    record_row *record = agent ? table_find(&agent->tables[TABLE_RECORDS], id) : NULL;
    if (!record)
        refusal_log(agent, function, "there is no record %" PRIu64, id);
    return record;
}

/* The position of the first value that its field cannot hold; the count of fields if all fit. */
static size_t first_invalid_value(const record_type *type, const pt_value *values)
{
    for (size_t i = 0; values && i < type->count; i++) {
        pt_value value = values[i];
        if (value.kind != type->fields[i].kind && !value_convert(&value, type->fields[i].kind))
            return i;
    }
    return type->count;
}

static bool store_field(pt_agent *agent, record_row *record, size_t field, pt_value value)
{
    bool changed = false;
    if (!value_convert(&value, record->of->type.fields[field].kind))
        return false;
    bool ok = value_store(&record->values[field], &value, &changed);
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
    if (!agent || !id)
        return refuse(agent, "id 0 means no record; number yours from 1");
    const type_row *of = type >= 0 && type < PT_MAX_TYPES ? agent->types[type] : NULL;
    if (!of)
        return refuse(agent, "%d is not a type that pt_agent_add_type() returned", type);
    size_t invalid = first_invalid_value(&of->type, values);
    if (invalid < of->type.count)
        return refuse_value_in(agent, __func__, &of->type.fields[invalid], values[invalid]);
    record_row *record = find_or_add(agent, id, of);
    if (!record && table_count(&agent->tables[TABLE_RECORDS]) >= PT_MAX_RECORDS)
        return refuse(agent, "there are already %d records", PT_MAX_RECORDS);
    if (!record)
        return refuse(agent, "out of memory");
    if (record->owner != owner)
        table_touch(&agent->tables[TABLE_RECORDS], record);
    record->owner = owner;
    /* Most calls find the row already marked to be sent, so a value needs no comparison. */
    bool dirty = table_is_dirty(&agent->tables[TABLE_RECORDS], record);
    for (size_t i = 0; values && i < of->type.count; i++) {
        if (dirty && values[i].kind == of->type.fields[i].kind && values[i].kind != PT_TEXT)
            record->values[i] = values[i];
        else if (!store_field(agent, record, i, values[i]))
            return refuse(agent, "out of memory");
    }
    return true;
}

bool pt_agent_set_field(pt_agent *agent, pt_id id, size_t field, pt_value value)
{
    record_row *record = require_record(agent, __func__, id);
    if (!record)
        return false;
    const record_type *type = &record->of->type;
    if (field >= type->count)
        return refuse(agent, "%s has no field %zu; its %zu are counted from 0", type->name, field,
                      type->count);
    if (!store_field(agent, record, field, value))
        return refuse_value_in(agent, __func__, &type->fields[field], value);
    return true;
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
    record_row *record = require_record(agent, __func__, id);
    count = peers ? count : 0;
    if (!record)
        return false;
    if (count > PT_MAX_OBSERVERS)
        return refuse(agent, "a record has at most %d observers", PT_MAX_OBSERVERS);
    if (same_observers(record, peers, count))
        return true;
    for (size_t i = 0; i < count; i++)
        if (peers[i] > UINT32_MAX)
            return refuse(agent, "%" PRIu64 " cannot be a peer's id", peers[i]);
    uint32_t *observers = count ? malloc(count * sizeof *observers) : NULL;
    if (count && !observers)
        return refuse(agent, "out of memory");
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
    record_row *record = require_record(agent, __func__, id);
    if (!record)
        return false;
    record_release(record);
    table_remove(&agent->tables[TABLE_RECORDS], record);
    return true;
}

/* A console drops its records along with its types, so it needs both tables again. */
bool pt_agent_remove_type(pt_agent *agent, int type)
{
    type_row *removed = agent && type >= 0 && type < PT_MAX_TYPES ? agent->types[type] : NULL;
    if (!removed)
        return refuse(agent, "%d is not a type that pt_agent_add_type() returned", type);
    for (record_row *record = first_row(agent, TABLE_RECORDS), *next; record; record = next) {
        next = id_map_next(record);
        if (record->of == removed)
            pt_agent_remove_record(agent, row_id(record));
    }
    agent->types[type] = NULL;
    traffic_remove_type(agent, (size_t)type);
    type_row_release(removed);
    table_remove(&agent->tables[TABLE_TYPES], removed);
    table_reset_readers(&agent->tables[TABLE_TYPES]);
    table_reset_readers(&agent->tables[TABLE_RECORDS]);
    return true;
}

void record_write(pt_writer *out, const void *member, pt_role role)
{
    const record_row *record = member;
    const record_type *type = &record->of->type;
    draft row_out = message_begin(out, ADMIN_RECORD);
    put_uint(row_out, RECORD_ID, row_id(record));
    put_uint(row_out, RECORD_TYPE, row_id(record->of) - 1);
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
