#include "wire/record_type.h"

#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "wire/message.h"

static bool check_name(const char *what, const char *name, pt_error *error)
{
    if (name && name_valid(name, ""))
        return true;
    return fail(error, "a %s name is 1 to %d letters, digits, '_' and '-', not \"%s\"", what,
                PT_MAX_NAME, name ? name : "");
}

static bool init_field(pt_field *out, const char *name, pt_kind kind, const char *choices,
                       pt_error *error)
{
    *out = (pt_field){.name = strdup(name), .kind = kind};
    if (kind == PT_ENUM)
        out->choices = text_duplicate(choices, MAX_CHOICES_TEXT);
    if (out->name && (kind != PT_ENUM || out->choices))
        return true;
    field_release(out);
    return fail_memory(error);
}

bool field_copy(pt_field *out, const pt_field *field, pt_error *error)
{
    if (!check_name("field", field->name, error))
        return false;
    if (field->kind <= PT_NONE || field->kind > PT_VEC4)
        return fail(error, "%s has no valid kind", field->name);
    if (field->kind == PT_ENUM &&
        (!field->choices || !*field->choices || strlen(field->choices) > MAX_CHOICES_TEXT))
        return fail(error, "the enum %s needs its choices, in at most %d bytes", field->name,
                    MAX_CHOICES_TEXT);
    return init_field(out, field->name, field->kind, field->choices, error);
}

void field_release(pt_field *field)
{
    free((void *)field->name);
    free((void *)field->choices);
    *field = (pt_field){0};
}

static bool init_type(record_type *out, const char *name, size_t count, pt_error *error)
{
    *out = (record_type){0};
    if (!check_name("type", name, error))
        return false;
    if (count > PT_MAX_FIELDS)
        return fail(error, "%s has %zu fields; the limit is %d", name, count, PT_MAX_FIELDS);
    out->name = strdup(name);
    out->fields = calloc(count + 1, sizeof *out->fields);
    if (!out->name || !out->fields)
        return fail_memory(error);
    return true;
}

bool type_copy(record_type *out, const char *name, const pt_field *fields, size_t count,
               pt_error *error)
{
    bool ok = init_type(out, name, count, error);
    if (ok && count)
        ok = check_not_null(fields, error);
    for (size_t i = 0; ok && i < count; i++) {
        if (fields[i].name && type_find_field(out, fields[i].name) >= 0)
            ok = fail(error, "%s has two fields named %s", name, fields[i].name);
        else if (!field_copy(&out->fields[i], &fields[i], error))
            ok = fail_in(error, "%s: ", name);
        else
            out->count++;
    }
    if (!ok)
        type_release(out);
    return ok;
}

void type_release(record_type *type)
{
    for (size_t i = 0; i < type->count; i++)
        field_release(&type->fields[i]);
    free(type->fields);
    free(type->name);
    *type = (record_type){0};
}

int type_find_field(const record_type *type, const char *name)
{
    for (size_t i = 0; i < type->count; i++)
        if (name_equal(type->fields[i].name, name))
            return (int)i;
    return -1;
}

void field_write(pt_writer *writer, const pt_field *field)
{
    pt_write_array(writer, 3);
    write_string(writer, field->name);
    pt_write_uint(writer, field->kind);
    write_string(writer, field->choices ? field->choices : "");
}

void type_write(pt_writer *writer, const record_type *type)
{
    pt_write_array(writer, 2);
    write_string(writer, type->name);
    pt_write_array(writer, type->count);
    for (size_t i = 0; i < type->count; i++)
        field_write(writer, &type->fields[i]);
}

bool field_read(pt_reader *reader, pt_field *out)
{
    char name[PT_MAX_NAME + 1];
    char choices[MAX_CHOICES_TEXT + 1];
    size_t items = pt_read_array(reader);
    read_string(reader, name, sizeof name);
    uint64_t kind = pt_read_uint(reader);
    read_string(reader, choices, sizeof choices);
    for (size_t i = 3; i < items; i++)
        pt_skip(reader);
    if (reader->failed || items < 3 || !name_valid(name, ""))
        return false;
    return init_field(out, name, kind <= PT_VEC4 ? (pt_kind)kind : PT_NONE, choices, NULL);
}

bool type_read(pt_reader *reader, record_type *out)
{
    char name[PT_MAX_NAME + 1];
    size_t items = pt_read_array(reader);
    read_string(reader, name, sizeof name);
    size_t count = pt_read_array(reader);
    bool ok = init_type(out, name, count, NULL) && items == 2 && !reader->failed;
    while (ok && out->count < count) {
        ok = field_read(reader, &out->fields[out->count]);
        out->count += ok;
    }
    if (!ok)
        type_release(out);
    return ok;
}
