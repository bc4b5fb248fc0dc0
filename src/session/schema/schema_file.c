#include "session/schema/schema_file.h"

#include <string.h>

#include "base/parse.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/util.h"
#include "config/iniline.h"
#include "config/options.h"
#include "session/common/fields.h"
#include "session/schema/schema.h"

#define FIELD_KINDS (&KIND_NAMES[sizeof "none"]) /* from PT_BOOL on */

enum { SECTION_SCHEMA, SECTION_TYPE, SECTION_SETTING };

/* The [schema] section lists the types that have each property. A type's own section holds only
 * fields, so that no field name is reserved. */
typedef struct type_lists {
    char *player, *per_room, *owner_only;
} type_lists;

static const option list_table[] = {{OPTION("player", OPTION_LIST, type_lists, player)},
                                    {OPTION("per-room", OPTION_LIST, type_lists, per_room)},
                                    {OPTION("owner-only", OPTION_LIST, type_lists, owner_only)},
                                    {0}};

typedef struct setting_options {
    char *kind, *initial, *help;
    bool per_room;
} setting_options;

static const option setting_table[] = {
    {OPTION("kind", OPTION_TEXT, setting_options, kind)},
    {OPTION("initial", OPTION_TEXT, setting_options, initial)},
    {OPTION("per-room", OPTION_SWITCH, setting_options, per_room)},
    {OPTION("help", OPTION_TEXT, setting_options, help)},
    {0}};

static bool unknown_kind(const char *name, const char *word, pt_error *error)
{
    suggestion hint = {.typed = word};
    buffer kinds = {0};
    suggest_list(&hint, FIELD_KINDS);
    list_describe(&kinds, FIELD_KINDS);
    error_set(error, "the kind of %s must be %s, not \"%s\"%s", name, buffer_text(&kinds), word,
              hint.text);
    buffer_free(&kinds);
    return false;
}

/* Collects the choices in `choices`, and then copies the field with them. */
static bool read_enum(pt_field field, const char *list, buffer *choices, pt_field *out,
                      pt_error *error)
{
    char choice[2 * PT_MAX_NAME];
    const char *name = field.name;
    while (list_next(&list, choice, sizeof choice)) {
        if (!name_valid(choice, "."))
            return fail(error,
                        "\"%s\" cannot be a choice of %s; write single words with commas between",
                        choice, name);
        if (list_find(buffer_text(choices), choice) >= 0)
            return fail(error, "%s has the choice \"%s\" twice; remove one", name, choice);
        buffer_separate(choices, ",");
        buffer_puts(choices, choice);
    }
    if (choices->failed)
        return fail_memory(error);
    if (!choices->size)
        return fail(error, "the enum %s needs its choices, as in \"enum idle, walking\"", name);
    field.choices = choices->data;
    return field_copy(out, &field, error);
}

/* Parses "int" or "enum idle, walking". The caller releases the field. */
static bool read_field(const char *name, const char *text, pt_field *out, pt_error *error)
{
    char word[PT_MAX_NAME + 1];
    size_t length = strcspn(text, " \t");
    const char *rest = text + length + strspn(text + length, " \t");
    text_clean(word, sizeof word, text, length);
    int position = list_find(FIELD_KINDS, word);
    if (position < 0)
        return unknown_kind(name, word, error);
    pt_field field = {.name = name, .kind = (pt_kind)(PT_BOOL + position)};
    if (field.kind != PT_ENUM && *rest)
        return fail(error, "only an enum has choices; remove \"%s\" from %s", rest, name);
    buffer choices = {0};
    bool ok = field.kind == PT_ENUM ? read_enum(field, rest, &choices, out, error)
                                    : field_copy(out, &field, error);
    buffer_free(&choices);
    return ok;
}

static bool read_fields(const ini_section *section, pt_field *fields, pt_error *error)
{
    if (!ini_unique_keys(section, error))
        return false;
    for (size_t i = 0; i < section->count; i++) {
        const ini_entry *entry = &section->entries[i];
        if (i == PT_MAX_FIELDS)
            return ini_fail(error, section, entry->line,
                            "%s has more than %d fields; split it into two types", section->name,
                            PT_MAX_FIELDS);
        if (!read_field(entry->key, entry->value, &fields[i], error))
            return ini_blame(error, section, entry->line);
    }
    return true;
}

static bool read_type(pt_schema *schema, const ini_section *section, const type_lists *lists,
                      pt_error *error)
{
    pt_field fields[PT_MAX_FIELDS] = {0};
    const char *name = section->name;
    pt_schema_type type = {.name = name,
                           .fields = fields,
                           .count = section->count,
                           .per_room = list_find(lists->per_room, name) >= 0,
                           .player = list_find(lists->player, name) >= 0,
                           .audience = list_find(lists->owner_only, name) >= 0 ? PT_SEEN_BY_OWNER
                                                                               : PT_SEEN_BY_ALL};
    bool ok = read_fields(section, fields, error);
    if (ok && pt_schema_add_type(schema, &type, error) < 0)
        ok = ini_blame(error, section, section->line);
    for (size_t i = 0; i < PT_MAX_FIELDS; i++)
        field_release(&fields[i]);
    return ok;
}

static bool add_setting(pt_schema *schema, const ini_section *section, setting_options *given,
                        pt_field *field, pt_error *error)
{
    if (!options_init(setting_table, given, error) ||
        !options_read(setting_table, given, section, error))
        return false;
    if (!given->kind)
        return ini_fail(error, section, section->line,
                        "the setting %s needs a line such as \"kind = bool\"", section->name);
    if (!read_field(section->name, given->kind, field, error))
        return ini_blame(error, section, ini_find(section, "kind")->line);
    pt_schema_setting setting = {.field = *field,
                                 .initial = fields_zero(field->kind),
                                 .help = given->help,
                                 .per_room = given->per_room};
    if (given->initial && !value_parse(field, given->initial, &setting.initial, error))
        return ini_blame(error, section, ini_find(section, "initial")->line);
    if (pt_schema_add_setting(schema, &setting, error) < 0)
        return ini_blame(error, section, section->line);
    return true;
}

static bool read_setting(pt_schema *schema, const ini_section *section, pt_error *error)
{
    setting_options given;
    pt_field field = {0};
    bool ok = add_setting(schema, section, &given, &field, error);
    field_release(&field);
    options_free(setting_table, &given);
    return ok;
}

static bool check_listed(const pt_schema *schema, const ini_section *section, const char *key,
                         const char *list, pt_error *error)
{
    char name[2 * PT_MAX_NAME];
    while (list_next(&list, name, sizeof name)) {
        if (pt_schema_find_type(schema, name) >= 0)
            continue;
        suggestion hint = {.typed = name};
        for (size_t i = 0; i < schema->type_count; i++)
            suggest(&hint, schema->types[i].type.name);
        return ini_fail(error, section, ini_find(section, key)->line,
                        "%s names \"%s\", but there is no [type %s]%s", key, name, name, hint.text);
    }
    return true;
}

static bool read_schema(pt_schema *schema, const ini_file *file, type_lists *lists, pt_error *error)
{
    const ini_section *head = ini_find_section(file, "schema");
    if (!options_init(list_table, lists, error))
        return false;
    if (head && !options_read(list_table, lists, head, error))
        return false;
    for (size_t i = 0; i < file->count; i++) {
        const ini_section *section = &file->sections[i];
        int kind = ini_section_kind(section, "schema,type NAME,setting NAME", error);
        if (kind < 0 || (kind == SECTION_TYPE && !read_type(schema, section, lists, error)) ||
            (kind == SECTION_SETTING && !read_setting(schema, section, error)))
            return false;
    }
    if (!schema->type_count)
        return fail(error, "%s: there are no record types; add a [type NAME] section", file->path);
    if (!check_listed(schema, head, "player", lists->player, error) ||
        !check_listed(schema, head, "per_room", lists->per_room, error))
        return false;
    return check_listed(schema, head, "owner_only", lists->owner_only, error);
}

pt_schema *schema_from_ini(const ini_file *file, pt_error *error)
{
    type_lists lists = {0};
    pt_schema *schema = pt_schema_create();
    bool ok = schema ? read_schema(schema, file, &lists, error) : fail_memory(error);
    options_free(list_table, &lists);
    if (ok)
        return schema;
    pt_schema_destroy(schema);
    return NULL;
}

pt_schema *pt_schema_load(const char *path, pt_error *error)
{
    ini_file file;
    if (!check_not_null(path, error) || !ini_read(path, &file, error))
        return NULL;
    pt_schema *schema = schema_from_ini(&file, error);
    ini_free(&file);
    return schema;
}

static void write_lists(buffer *out, const pt_schema *schema)
{
    static const char *const keys[] = {"player", "per_room", "owner_only"};
    buffer_puts(out, "[schema]\n");
    for (size_t key = 0; key < COUNT(keys); key++) {
        buffer names = {0};
        for (size_t i = 0; i < schema->type_count; i++) {
            const type_definition *each = &schema->types[i];
            bool listed[] = {each->player, each->per_room, each->audience == PT_SEEN_BY_OWNER};
            if (listed[key])
                buffer_printf(&names, "%s%s", names.size ? ", " : "", each->type.name);
        }
        ini_write_entry(out, keys[key], buffer_text(&names));
        buffer_free(&names);
    }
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

static void write_setting(buffer *out, const pt_schema_setting *setting)
{
    buffer initial = {0};
    buffer_printf(out, "\n[setting %s]\n", setting->field.name);
    write_kind(out, "kind", &setting->field);
    fields_describe(&initial, &setting->field, &setting->initial);
    ini_write_entry(out, "initial", buffer_text(&initial));
    buffer_free(&initial);
    ini_write_entry(out, "per_room", setting->per_room ? "on" : "off");
    ini_write_entry(out, "help", setting->help ? setting->help : "");
}

bool schema_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    pt_schema *schema = schema_from_ini(file, error);
    if (!schema)
        return false;
    write_lists(canonical, schema);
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
