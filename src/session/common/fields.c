#include "session/common/fields.h"

#include "base/parse.h"
#include "base/rng.h"

bool fields_accept(const pt_field *field, pt_value *value)
{
    char choice[PT_MAX_NAME + 1];
    if (value->kind == PT_NONE || !value_convert(value, field->kind))
        return false;
    return field->kind != PT_ENUM ||
           list_item(field->choices, value->as.integer, choice, sizeof choice);
}

pt_value fields_zero(pt_kind kind)
{
    return kind == PT_TEXT ? pt_text("") : (pt_value){.kind = kind, .as.vector = {0}};
}

bool fields_copy(const record_type *type, pt_value *owned, const pt_value *values)
{
    for (size_t i = 0; i < type->count; i++) {
        pt_value value = values ? values[i] : fields_zero(type->fields[i].kind);
        if (!fields_accept(&type->fields[i], &value) || !value_store(&owned[i], &value, NULL))
            return false;
    }
    return true;
}

bool fields_store_all(pt_value *owned, const pt_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!value_store(&owned[i], &values[i], NULL))
            return false;
    return true;
}

void fields_describe(buffer *out, const pt_field *field, const pt_value *value)
{
    if (value->kind == PT_BOOL)
        buffer_puts(out, value->as.flag ? "on" : "off");
    else
        value_format(out, value, field->choices, VALUE_EXACT);
}

void fields_write(pt_writer *writer, const pt_value *values, size_t count)
{
    pt_write_array(writer, count);
    for (size_t i = 0; i < count; i++)
        value_write(writer, &values[i]);
}

pt_value fields_read_one(pt_reader *reader, const pt_field *field, text_space *space)
{
    pt_value value = value_read(reader, field->kind, space);
    reader->failed |= !fields_accept(field, &value);
    return value;
}

bool fields_read(pt_reader *reader, const record_type *type, pt_value *owned)
{
    if (!reader || pt_read_array(reader) != type->count)
        return false;
    for (size_t i = 0; i < type->count; i++) {
        text_space space;
        pt_value value = fields_read_one(reader, &type->fields[i], &space);
        if (reader->failed || !value_store(&owned[i], &value, NULL))
            return false;
    }
    return !reader->failed;
}

/* FNV-1a over the values' wire encoding. */
uint32_t fields_hash(const pt_value *values, size_t count)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < count; i++) {
        uint8_t space[VALUE_MAX_ENCODED];
        pt_writer encoded = pt_writer_over(space, sizeof space);
        value_write(&encoded, &values[i]);
        for (size_t at = 0; at < encoded.size; at++)
            hash = (hash ^ space[at]) * 16777619U;
    }
    return hash;
}

uint64_t fields_hash_term(pt_id id, uint64_t version, uint32_t hash)
{
    rng mixer = {.state = id};
    mixer.state = rng_next(&mixer) ^ version;
    mixer.state = rng_next(&mixer) ^ hash;
    return rng_next(&mixer);
}
