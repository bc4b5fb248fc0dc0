#include "wire/value.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "wire/message.h"

pt_value pt_none(void)
{
    return (pt_value){.kind = PT_NONE};
}

pt_value pt_bool(bool flag)
{
    return (pt_value){.kind = PT_BOOL, .as.flag = flag};
}

pt_value pt_int(int64_t integer)
{
    return (pt_value){.kind = PT_INT, .as.integer = integer};
}

pt_value pt_uint(uint64_t natural)
{
    return (pt_value){.kind = PT_UINT, .as.natural = natural};
}

pt_value pt_float(double real)
{
    return (pt_value){.kind = PT_FLOAT, .as.real = real};
}

pt_value pt_text(const char *text)
{
    return text ? (pt_value){.kind = PT_TEXT, .as.text = text} : pt_none();
}

pt_value pt_enum(int64_t position)
{
    return (pt_value){.kind = PT_ENUM, .as.integer = position};
}

pt_value pt_vec2(float x, float y)
{
    return (pt_value){.kind = PT_VEC2, .as.vector = {x, y}};
}

pt_value pt_vec3(float x, float y, float z)
{
    return (pt_value){.kind = PT_VEC3, .as.vector = {x, y, z}};
}

pt_value pt_vec4(float x, float y, float z, float w)
{
    return (pt_value){.kind = PT_VEC4, .as.vector = {x, y, z, w}};
}

pt_link pt_link_unknown(void)
{
    return (pt_link){.rtt_ms = PT_UNKNOWN,
                     .jitter_ms = PT_UNKNOWN,
                     .loss_pct = PT_UNKNOWN,
                     .in_bytes_per_s = PT_UNKNOWN,
                     .out_bytes_per_s = PT_UNKNOWN};
}

size_t kind_axes(pt_kind kind)
{
    return kind >= PT_VEC2 && kind <= PT_VEC4 ? (size_t)(kind - PT_VEC2) + 2 : 0;
}

static bool same_real(double a, double b)
{
    return (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
}

bool value_equal(const pt_value *a, const pt_value *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case PT_BOOL:
        return a->as.flag == b->as.flag;
    case PT_INT:
    case PT_UINT:
    case PT_ENUM:
        return a->as.natural == b->as.natural;
    case PT_FLOAT:
        return same_real(a->as.real, b->as.real);
    case PT_TEXT:
        return strcmp(a->as.text, b->as.text) == 0;
    default:
        for (size_t i = 0; i < kind_axes(a->kind); i++)
            if (!same_real(a->as.vector[i], b->as.vector[i]))
                return false;
        return true;
    }
}

bool value_number(const pt_value *value, double *out)
{
    switch (value->kind) {
    case PT_BOOL:
        *out = value->as.flag;
        return true;
    case PT_INT:
    case PT_ENUM:
        *out = (double)value->as.integer;
        return true;
    case PT_UINT:
        *out = (double)value->as.natural;
        return true;
    case PT_FLOAT:
        *out = value->as.real;
        return true;
    default:
        return false;
    }
}

static bool is_integer(pt_kind kind)
{
    return kind == PT_INT || kind == PT_UINT || kind == PT_ENUM;
}

bool value_convert(pt_value *value, pt_kind kind)
{
    if (value->kind == kind || value->kind == PT_NONE)
        return true;
    double number;
    if (!value_number(value, &number))
        return false;
    if (kind == PT_FLOAT || kind == PT_BOOL) {
        *value = kind == PT_FLOAT ? pt_float(number) : pt_bool(number != 0);
        return true;
    }
    if (!is_integer(kind))
        return false;
    if (!is_integer(value->kind)) {
        if (number != floor(number) || fabs(number) > 0x1p62)
            return false;
        *value = pt_int((int64_t)number);
    }
    if ((kind == PT_UINT || value->kind == PT_UINT) && value->as.integer < 0)
        return false;
    value->kind = kind;
    return true;
}

bool value_store(pt_value *stored, const pt_value *value, bool *changed)
{
    if (value_equal(stored, value))
        return true;
    pt_value copy = *value;
    if (copy.kind == PT_TEXT && !(copy.as.text = text_duplicate(value->as.text, PT_MAX_TEXT)))
        return false;
    if (changed && (copy.kind != PT_TEXT || !value_equal(stored, &copy)))
        *changed = true;
    value_release(stored);
    *stored = copy;
    return true;
}

void value_release(pt_value *stored)
{
    if (stored->kind == PT_TEXT)
        free((void *)stored->as.text);
    *stored = pt_none();
}

void values_release(pt_value *stored, size_t count)
{
    for (size_t i = 0; i < count; i++)
        value_release(&stored[i]);
}

void value_write(pt_writer *writer, const pt_value *value)
{
    size_t axes = kind_axes(value->kind);
    if (value->kind == PT_BOOL) {
        pt_write_bool(writer, value->as.flag);
    } else if (value->kind == PT_UINT) {
        pt_write_uint(writer, value->as.natural);
    } else if (is_integer(value->kind)) {
        pt_write_int(writer, value->as.integer);
    } else if (value->kind == PT_FLOAT) {
        pt_write_float(writer, value->as.real);
    } else if (value->kind == PT_TEXT) {
        write_string(writer, value->as.text);
    } else if (axes) {
        pt_write_array(writer, axes);
        for (size_t i = 0; i < axes; i++)
            pt_write_float(writer, value->as.vector[i]);
    } else {
        pt_write_null(writer);
    }
}

static pt_kind kind_of_next(pt_reader ahead)
{
    switch (pt_peek(&ahead)) {
    case PT_ITEM_BOOL:
        return PT_BOOL;
    case PT_ITEM_UINT:
        return pt_read_uint(&ahead) > INT64_MAX ? PT_UINT : PT_INT;
    case PT_ITEM_NEGATIVE:
        return PT_INT;
    case PT_ITEM_FLOAT:
        return PT_FLOAT;
    case PT_ITEM_TEXT:
        return PT_TEXT;
    case PT_ITEM_ARRAY: {
        size_t axes = pt_read_array(&ahead);
        return axes >= 2 && axes <= 4 ? (pt_kind)(PT_VEC2 + axes - 2) : PT_NONE;
    }
    default:
        return PT_NONE;
    }
}

static void read_vector(pt_reader *reader, pt_value *value)
{
    size_t axes = kind_axes(value->kind);
    if (pt_read_array(reader) != axes)
        reader->failed = true;
    for (size_t i = 0; i < axes; i++) {
        double axis = pt_read_float(reader);
        value->as.vector[i] = (float)(fabs(axis) > FLT_MAX ? copysign(INFINITY, axis) : axis);
    }
}

pt_value value_read(pt_reader *reader, pt_kind kind, text_space *space)
{
    if (pt_read_null(reader))
        return pt_none();
    pt_value value = {.kind = kind == PT_NONE ? kind_of_next(*reader) : kind};
    if (value.kind == PT_BOOL) {
        value.as.flag = pt_read_bool(reader);
    } else if (value.kind == PT_UINT) {
        value.as.natural = pt_read_uint(reader);
    } else if (is_integer(value.kind)) {
        value.as.integer = pt_read_int(reader);
    } else if (value.kind == PT_FLOAT) {
        value.as.real = pt_read_float(reader);
    } else if (value.kind == PT_TEXT) {
        value.as.text = read_string(reader, space->text, sizeof space->text);
    } else if (kind_axes(value.kind)) {
        read_vector(reader, &value);
    } else { /* a kind from a later release */
        pt_skip(reader);
        return pt_none();
    }
    return reader->failed ? pt_none() : value;
}
