/* Writes a schema in the one form that `peertop check` prints. */
#include "base/parse.h"
#include "config/iniline.h"
#include "session/common/fields.h"
#include "session/schema/schema.h"
#include "session/schema/schema_file.h"

static void write_and_free(buffer *out, const char *key, buffer *value)
{
    ini_write_entry(out, key, buffer_text(value));
    buffer_free(value);
}

static void add_name_if(bool marked, buffer *list, const char *name)
{
    if (marked)
        buffer_printf(list, "%s%s", list->size ? ", " : "", name);
}

static void write_marks(buffer *out, const pt_schema *schema)
{
    buffer player = {0};
    buffer per_room = {0};
    buffer owner_only = {0};
    for (size_t i = 0; i < schema->type_count; i++) {
        const type_definition *each = &schema->types[i];
        add_name_if(each->player, &player, each->type.name);
        add_name_if(each->per_room, &per_room, each->type.name);
        add_name_if(each->audience == PT_SEEN_BY_OWNER, &owner_only, each->type.name);
    }
    buffer_puts(out, "[schema]\n");
    write_and_free(out, "player", &player);
    write_and_free(out, "per_room", &per_room);
    write_and_free(out, "owner_only", &owner_only);
}

/* Not through ini_write_entry(), because a field's name must keep its spelling. */
static void write_kind(buffer *out, const char *key, const pt_field *field)
{
    char word[PT_MAX_NAME + 1];
    const char *choices = field->choices;
    list_item(KIND_NAMES, field->kind, word, sizeof word);
    buffer_printf(out, "%s = %s", key, word);
    for (bool first = true; list_next(&choices, word, sizeof word); first = false)
        buffer_printf(out, "%s %s", first ? "" : ",", word);
    buffer_puts(out, "\n");
}

static void write_setting(buffer *out, const setting_definition *setting)
{
    buffer initial = {0};
    buffer_printf(out, "\n[setting %s]\n", setting->field.name);
    write_kind(out, "kind", &setting->field);
    fields_describe(&initial, &setting->field, &setting->initial);
    write_and_free(out, "initial", &initial);
    ini_write_entry(out, "per_room", setting->per_room ? "on" : "off");
    ini_write_entry(out, "help", setting->help ? setting->help : "");
}

bool schema_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    pt_schema *schema = schema_from_ini(file, error);
    if (!schema)
        return false;
    write_marks(canonical, schema);
    for (size_t i = 0; i < schema->type_count; i++) {
        const record_type *type = &schema->types[i].type;
        buffer_printf(canonical, "\n[type %s]\n", type->name);
        for (size_t field = 0; field < type->count; field++)
            write_kind(canonical, type->fields[field].name, &type->fields[field]);
    }
    for (size_t i = 0; i < schema->setting_count; i++)
        write_setting(canonical, &schema->settings[i]);
    pt_schema_destroy(schema);
    return true;
}
