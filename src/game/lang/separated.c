#include "game/lang/separated.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"

#define BLANKS " \t\n\v\f\r"

bool separator_equal(const separator *a, const separator *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

bool separator_is_blanks(const separator *by)
{
    return by->size == 1 && by->bytes[0] == ' ';
}

/* A zero counts, because a game written in C may send its string's terminator. */
static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == 0 || (byte >= '\t' && byte <= '\r');
}

static const uint8_t *skip_blanks(const uint8_t *at, const uint8_t *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

/* Returns `end` if there is no separator. */
static const uint8_t *find_separator(const separator *by, const uint8_t *at, const uint8_t *end)
{
    if (separator_is_blanks(by)) {
        while (at < end && !is_blank(*at))
            at++;
        return at;
    }
    for (; (size_t)(end - at) >= by->size; at++)
        if (*at == (uint8_t)by->bytes[0] && memcmp(at, by->bytes, by->size) == 0)
            return at;
    return end;
}

/* The separator is appended for the search, because "a:" before "::" would move it. */
bool separator_allows(const separator *by, const char *bytes, size_t size)
{
    buffer joined = {0};
    buffer_append(&joined, bytes, size);
    buffer_append(&joined, by->bytes, by->size);
    const uint8_t *start = (const uint8_t *)joined.data;
    bool allowed = !joined.failed && find_separator(by, start, start + joined.size) == start + size;
    buffer_free(&joined);
    return allowed;
}

bytes_in separated_take(const separator *by, bytes_in *in)
{
    bool blanks = separator_is_blanks(by);
    const uint8_t *start = blanks ? skip_blanks(in->at, in->end) : in->at;
    const uint8_t *end = find_separator(by, start, in->end);
    in->failed |= start == in->end && (blanks || in->piece_due != start);
    in->piece_due = end < in->end ? end + by->size : NULL;
    in->at = blanks ? skip_blanks(end, in->end) : in->piece_due ? in->piece_due : end;
    return (bytes_in){.at = start, .end = end, .piece_due = start, .failed = in->failed};
}

pt_value number_from_text(const char *text, pt_kind kind)
{
    char digits[64];
    text += strspn(text, BLANKS);
    size_t size = strcspn(text, BLANKS);
    if (size >= sizeof digits || text[size + strspn(text + size, BLANKS)])
        return pt_none();
    text_clean(digits, sizeof digits, text, size);
    pt_value value = {.kind = kind};
    if (kind == PT_BOOL)
        return parse_bool(digits, &value.as.flag) ? value : pt_none();
    if (kind == PT_INT && parse_int(digits, &value.as.integer))
        return value;
    if (kind == PT_UINT && parse_uint(digits, &value.as.natural))
        return value;
    value.kind = PT_FLOAT; /* Lua may write a whole number as 3.0 or 1e+15 */
    return parse_real(digits, &value.as.real) && value_convert(&value, kind) ? value : pt_none();
}

static pt_value read_piece(const separator *by, pt_kind kind, bytes_in *in, text_space *space)
{
    bytes_in piece = separated_take(by, in);
    const char *text = piece.at ? (const char *)piece.at : "";
    text_clean(space->text, sizeof space->text, text,
               strnlen(text, (size_t)(piece.end - piece.at)));
    pt_value value = kind == PT_TEXT ? pt_text(space->text) : number_from_text(space->text, kind);
    in->failed |= value.kind == PT_NONE;
    return value;
}

pt_value separated_read(const separator *by, pt_kind kind, bytes_in *in, text_space *space)
{
    pt_value vector = {.kind = kind};
    if (!kind_axes(kind))
        return read_piece(by, kind, in, space);
    for (size_t i = 0; i < kind_axes(kind) && !in->failed; i++) {
        pt_value axis = read_piece(by, PT_FLOAT, in, space);
        in->failed = in->failed || fabs(axis.as.real) > FLT_MAX;
        vector.as.vector[i] = in->failed ? 0 : (float)axis.as.real;
    }
    return vector;
}

static bool write_piece(const separator *by, pt_value value, buffer *out)
{
    size_t start = out->size;
    if (value.kind == PT_BOOL)
        value = pt_text(value.as.flag ? "true" : "false");
    value_format(out, &value, NULL, VALUE_EXACT);
    return separator_allows(by, buffer_text(out) + start, out->size - start);
}

bool separated_write(const separator *by, const pt_value *value, buffer *out)
{
    if (!kind_axes(value->kind))
        return write_piece(by, *value, out);
    for (size_t i = 0; i < kind_axes(value->kind); i++) {
        buffer_append(out, by->bytes, i ? by->size : 0);
        if (!write_piece(by, pt_float(value->as.vector[i]), out))
            return false;
    }
    return true;
}
