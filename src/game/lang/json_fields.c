#include "game/lang/json_fields.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "app/xalloc.h"
#include "game/lang/separated.h"
#include "wire/value_json.h"

static const uint8_t *skip_space(const uint8_t *at, const uint8_t *end)
{
    while (at < end && strchr(" \t\r\n", *at)) /* and zeros */
        at++;
    return at;
}

/* Many games' encoders copy a player's bytes unchecked. Each stays one byte, to keep positions. */
static char *mend_utf8(const char *text, size_t size)
{
    char *mended = memcpy(xmalloc(size), text, size);
    for (size_t at = 0; (at += utf8_valid_prefix(mended + at, size - at)) < size;)
        mended[at++] = '?';
    return mended;
}

/* Tries again, more leniently, after the errors that a game's own parser would not raise. */
static json_t *load(const char *text, size_t size, json_error_t *error)
{
    size_t flags = JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL;
    char *mended = NULL;
    json_t *document;
    while (!(document = json_loadb(mended ? mended : text, size, flags, error))) {
        if (json_error_code(error) == json_error_invalid_utf8 && !mended)
            mended = mend_utf8(text, size);
        else if (json_error_code(error) == json_error_numeric_overflow &&
                 !(flags & JSON_DECODE_INT_AS_REAL))
            flags |= JSON_DECODE_INT_AS_REAL;
        else
            break;
    }
    free(mended);
    return document;
}

json_parsed json_fields_parse(const uint8_t *start, const uint8_t *end)
{
    const uint8_t *first = skip_space(start, end);
    json_parsed parsed = {.start = start, .end = end, .size = (size_t)(first - start)};
    if (first == end || (*first != '{' && *first != '['))
        return parsed;
    json_error_t error;
    const uint8_t *second = skip_space(first + 1, end);
    parsed.document = load((const char *)first, MIN((size_t)(end - first), MAX_JSON_SIZE), &error);
    parsed.size =
        (size_t)(skip_space(first + MIN(MAX(error.position, 0), end - first), end) - start);
    parsed.unreadable = !parsed.document && second < end &&
                        strchr(*first == '{' ? "\"" : "\"[{0123456789", *second);
    return parsed;
}

static json_t *child_of(const json_t *parent, const json_path_part *part)
{
    json_t *child =
        part->key ? json_object_get(parent, part->key) : json_array_get(parent, part->index);
    return json_is_null(child) ? NULL : child;
}

json_item json_path_follow(const json_path *path, json_item from)
{
    from.value = json_is_null(from.value) ? NULL : from.value;
    for (size_t i = 0; from.value && i < path->count; i++)
        from.value = child_of(from.value, &path->parts[i]);
    return from;
}

bool json_item_next(json_t *container, json_item *item)
{
    item->index += item->value != NULL;
    if (json_is_array(container)) {
        item->value = json_array_get(container, item->index);
        return item->value != NULL;
    }
    void *next = item->key ? json_object_iter_next(container, json_object_key_to_iter(item->key))
                           : json_object_iter(container);
    item->key = json_object_iter_key(next);
    item->value = json_object_iter_value(next);
    return next != NULL;
}

static pt_value read_vector(const json_t *axes, pt_kind kind)
{
    pt_value vector = {.kind = kind};
    for (size_t i = 0; i < kind_axes(kind); i++) {
        const json_t *axis = json_array_get(axes, i);
        if (!json_is_number(axis) || fabs(json_number_value(axis)) > FLT_MAX)
            return pt_none();
        vector.as.vector[i] = (float)json_number_value(axis);
    }
    return vector;
}

static pt_value read_text(const char *text, size_t size, pt_kind kind, text_space *space)
{
    text_clean(space->text, sizeof space->text, text, size);
    return kind == PT_TEXT ? pt_text(space->text) : number_from_text(space->text, kind);
}

static pt_value convert(pt_value value, pt_kind kind, text_space *space)
{
    if (kind != PT_TEXT)
        return value_convert(&value, kind) ? value : pt_none();
    buffer text = {0};
    value_format(&text, &value, NULL, VALUE_EXACT);
    value = read_text(buffer_text(&text), text.size, kind, space);
    buffer_free(&text);
    return value;
}

pt_value json_field_read(const json_path *path, json_item from, pt_kind kind, text_space *space)
{
    const json_t *found = json_path_follow(path, from).value;
    if (kind_axes(kind))
        return read_vector(found, kind);
    if (path->names_item)
        return from.key ? read_text(from.key, strlen(from.key), kind, space)
                        : convert(pt_uint(from.index), kind, space);
    if (json_is_string(found))
        return read_text(json_string_value(found), json_string_length(found), kind, space);
    if (json_is_boolean(found))
        return convert(kind == PT_TEXT ? pt_text(json_is_true(found) ? "true" : "false")
                                       : pt_bool(json_is_true(found)),
                       kind, space);
    if (json_is_integer(found))
        return convert(pt_int(json_integer_value(found)), kind, space);
    return json_is_real(found) ? convert(pt_float(json_real_value(found)), kind, space) : pt_none();
}

size_t json_field_size(const json_path *path, json_item from)
{
    const json_t *value = path->names_item ? NULL : json_path_follow(path, from).value;
    return value ? json_dumpb(value, NULL, 0,
                              JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15))
                 : 0;
}

json_t *json_field_create(const pt_value *value)
{
    if (value->kind == PT_UINT && value->as.natural > INT64_MAX)
        return NULL;
    if (value->kind == PT_FLOAT)
        return json_real(value->as.real);
    for (size_t i = 0; i < kind_axes(value->kind); i++)
        if (!isfinite(value->as.vector[i]))
            return NULL;
    return value_json(value, NULL, NON_FINITE_AS_NULL);
}

static bool set_child(json_t *parent, const json_path_part *part, json_t *child)
{
    if (part->key)
        return json_object_set(parent, part->key, child) == 0;
    while (json_is_array(parent) && json_array_size(parent) <= part->index)
        xcheck_ok(json_array_append(parent, json_null()) == 0);
    return json_array_set(parent, part->index, child) == 0;
}

/* Two groups may fill one object. Any other value replaces the one before it. */
static bool store(const json_path_part *part, size_t count, json_t **slot, json_t *value)
{
    if (count == 0 && json_is_object(*slot) && json_is_object(value))
        return json_object_update_recursive(*slot, value) == 0;
    if (count == 0) {
        json_decref(*slot);
        *slot = json_incref(value);
        return true;
    }
    if (!*slot)
        *slot = xcheck(part->key ? json_object() : json_array());
    json_t *child = json_incref(child_of(*slot, part));
    bool ok = store(part + 1, count - 1, &child, value) && set_child(*slot, part, child);
    json_decref(child);
    return ok;
}

bool json_path_store(const json_path *path, json_t **root, json_t *value)
{
    bool ok = path->names_item || store(path->parts, path->count, root, value);
    json_decref(value);
    return ok;
}
