/* Stores a player's record in its account, as JSON values by field name, and restores it. */
#include <float.h>
#include <math.h>

#include "base/parse.h"
#include "session/server/accounts/accounts.h"
#include "session/server/core/state.h"
#include "wire/value.h"
#include "wire/value_json.h"

static json_t *field_json(const pt_field *field, const pt_value *value)
{
    if (value->kind == PT_FLOAT && isfinite(value->as.real))
        return json_real(value->as.real); /* at full precision */
    return value_json(value, field->choices, NON_FINITE_AS_NULL);
}

static pt_value read_vector(const json_t *axes, pt_kind kind)
{
    pt_value value = {.kind = kind};
    if (json_array_size(axes) != kind_axes(kind))
        return pt_none();
    for (size_t i = 0; i < kind_axes(kind); i++) {
        const json_t *axis = json_array_get(axes, i);
        if (!json_is_number(axis) || fabs(json_number_value(axis)) > FLT_MAX)
            return pt_none();
        value.as.vector[i] = (float)json_number_value(axis);
    }
    return value;
}

static pt_value read_text(const char *text, const pt_field *field)
{
    uint64_t natural;
    if (field->kind == PT_ENUM)
        return pt_enum(list_find(field->choices, text));
    return field->kind == PT_UINT && parse_uint(text, &natural) ? pt_uint(natural) : pt_text(text);
}

/* The caller checks that the value fits the field. */
static pt_value read_field(const json_t *stored, const pt_field *field)
{
    if (kind_axes(field->kind))
        return read_vector(stored, field->kind);
    if (json_is_string(stored))
        return read_text(json_string_value(stored), field);
    if (json_is_boolean(stored))
        return pt_bool(json_is_true(stored));
    if (json_is_integer(stored))
        return pt_int(json_integer_value(stored));
    return json_is_real(stored) ? pt_float(json_real_value(stored)) : pt_none();
}

/* Fields that the schema no longer has are kept, in case they come back. */
static json_t *merge_fields(json_t *stored, const server_record *record)
{
    json_t *copy = stored ? json_copy(stored) : json_object();
    for (size_t i = 0; copy && i < record->type->count; i++) {
        const pt_field *field = &record->type->fields[i];
        if (json_object_set_new(copy, field->name, field_json(field, &record->values[i])) != 0) {
            json_decref(copy);
            copy = NULL;
        }
    }
    return copy;
}

bool pt_session_store_player(pt_session *session, pt_id id, pt_error *error)
{
    if (!check_not_null(session, error))
        return false;
    const server_peer *peer = id_map_find(&session->peers, id);
    const server_record *record = peer ? id_map_find(&session->records, peer->own_record) : NULL;
    if (!record || !peer->account)
        return fail(error, "that peer has no %s", record ? "account" : "record");
    account *own = peer->account;
    json_t *before = own->record;
    own->record = merge_fields(before, record);
    bool ok = true;
    if (!own->record)
        ok = fail_memory(error);
    else if (!json_equal(before, own->record))
        ok = accounts_save(session->accounts, own, error);
    json_decref(ok ? before : own->record);
    if (!ok)
        own->record = before;
    return ok;
}

bool pt_session_restore_player(pt_session *session, pt_id id)
{
    const server_peer *peer = session ? id_map_find(&session->peers, id) : NULL;
    const server_record *record = peer ? id_map_find(&session->records, peer->own_record) : NULL;
    if (!record || !peer->account || !peer->account->record)
        return false;
    for (size_t i = 0; i < record->type->count; i++) {
        const pt_field *field = &record->type->fields[i];
        pt_session_write(session, record->entry.id, i,
                         read_field(json_object_get(peer->account->record, field->name), field));
    }
    return true;
}
