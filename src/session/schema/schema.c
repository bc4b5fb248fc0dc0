#include "session/schema/schema.h"

#include <stdlib.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "session/common/fields.h"

pt_schema *pt_schema_create(void)
{
    return calloc(1, sizeof(pt_schema));
}

static void release_setting(pt_schema_setting *setting)
{
    field_release(&setting->field);
    value_release(&setting->initial);
    free((char *)setting->help);
}

void pt_schema_destroy(pt_schema *schema)
{
    if (!schema)
        return;
    for (size_t i = 0; i < schema->type_count; i++)
        type_release(&schema->types[i].type);
    for (size_t i = 0; i < schema->setting_count; i++)
        release_setting(&schema->settings[i]);
    free(schema);
}

const record_type *schema_type(const pt_schema *schema, int64_t number)
{
    bool exists = schema && number >= 0 && (size_t)number < schema->type_count;
    return exists ? &schema->types[number].type : NULL;
}

const pt_schema_setting *schema_setting(const pt_schema *schema, int64_t number)
{
    bool exists = schema && number >= 0 && (size_t)number < schema->setting_count;
    return exists ? &schema->settings[number] : NULL;
}

int pt_schema_find_type(const pt_schema *schema, const char *name)
{
    for (size_t i = 0; schema && name && i < schema->type_count; i++)
        if (name_equal(schema->types[i].type.name, name))
            return (int)i;
    return -1;
}

int pt_schema_find_field(const pt_schema *schema, int type, const char *name)
{
    const record_type *found = schema_type(schema, type);
    return found && name ? type_find_field(found, name) : -1;
}

int pt_schema_find_setting(const pt_schema *schema, const char *name)
{
    for (size_t i = 0; schema && name && i < schema->setting_count; i++)
        if (name_equal(schema->settings[i].field.name, name))
            return (int)i;
    return -1;
}

int pt_schema_player_type(const pt_schema *schema)
{
    for (size_t i = 0; schema && i < schema->type_count; i++)
        if (schema->types[i].player)
            return (int)i;
    return -1;
}

bool pt_schema_type_at(const pt_schema *schema, int type, pt_schema_type *out)
{
    if (!out || !schema_type(schema, type))
        return false;
    const type_definition *found = &schema->types[type];
    *out = (pt_schema_type){.name = found->type.name,
                            .fields = found->type.fields,
                            .count = found->type.count,
                            .per_room = found->per_room,
                            .player = found->player,
                            .audience = found->audience};
    return true;
}

bool pt_schema_setting_at(const pt_schema *schema, int setting, pt_schema_setting *out)
{
    const pt_schema_setting *found = schema_setting(schema, setting);
    if (!out || !found)
        return false;
    *out = *found;
    return true;
}

/* A sum, so that it does not matter whether types or settings were declared first. */
static void hash_field(pt_schema *schema, const char *group, size_t number, size_t position,
                       const pt_field *field)
{
    pt_value parts[] = {pt_text(group), pt_text(field->name), pt_uint(field->kind),
                        pt_text(field->choices)};
    schema->hash += fields_hash_term(number, position, fields_hash(parts, COUNT(parts)));
}

static bool add_type(pt_schema *schema, const pt_schema_type *type, pt_error *error)
{
    if (!check_not_null(schema, error) || !check_not_null(type, error))
        return false;
    if (schema->type_count == PT_MAX_TYPES)
        return fail(error, "more than %d record types", PT_MAX_TYPES);
    if (pt_schema_find_type(schema, type->name) >= 0)
        return fail(error, "the type %s is already declared", type->name);
    if (type->player && pt_schema_player_type(schema) >= 0)
        return fail(error, "only one type can be the player's");
    if (type->player && type->per_room)
        return fail(error, "the player's type cannot be per_room: a player outlasts a room");
    type_definition *added = &schema->types[schema->type_count];
    if (!type_copy(&added->type, type->name, type->fields, type->count, error))
        return false;
    added->per_room = type->per_room;
    added->player = type->player;
    added->audience = type->audience;
    pt_field traits = {.name = type->player ? "player" : type->per_room ? "per_room" : NULL};
    hash_field(schema, type->name, schema->type_count, PT_MAX_FIELDS, &traits);
    for (size_t i = 0; i < type->count; i++)
        hash_field(schema, type->name, schema->type_count, i, &added->type.fields[i]);
    return true;
}

int pt_schema_add_type(pt_schema *schema, const pt_schema_type *type, pt_error *error)
{
    return add_type(schema, type, error) ? (int)schema->type_count++ : -1;
}

static bool add_setting(pt_schema *schema, const pt_schema_setting *setting, pt_error *error)
{
    if (!check_not_null(schema, error) || !check_not_null(setting, error))
        return false;
    if (schema->setting_count == PT_MAX_SETTINGS)
        return fail(error, "more than %d settings", PT_MAX_SETTINGS);
    if (pt_schema_find_setting(schema, setting->field.name) >= 0)
        return fail(error, "the setting %s is already declared", setting->field.name);
    if (setting->field.name && name_equal(setting->field.name, AUTO_RESYNC))
        return fail(error, "every session has a setting " AUTO_RESYNC "; choose another name");
    pt_schema_setting *added = &schema->settings[schema->setting_count];
    if (!field_copy(&added->field, &setting->field, error))
        return false;
    pt_value initial = setting->initial;
    added->per_room = setting->per_room;
    added->help = setting->help ? text_duplicate(setting->help, PT_MAX_TEXT) : NULL;
    if (!fields_accept(&added->field, &initial)) {
        error_set(error, "the setting %s needs an initial value of its kind", added->field.name);
    } else if (!value_store(&added->initial, &initial, NULL) || (setting->help && !added->help)) {
        error_set(error, "out of memory");
    } else {
        hash_field(schema, "", schema->setting_count, 0, &added->field);
        return true;
    }
    release_setting(added);
    return false;
}

int pt_schema_add_setting(pt_schema *schema, const pt_schema_setting *setting, pt_error *error)
{
    return add_setting(schema, setting, error) ? (int)schema->setting_count++ : -1;
}
