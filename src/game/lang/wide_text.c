#include "game/lang/wide_text.h"

#include <string.h>

#include "base/text.h"

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 0x3ff,
    REPLACEMENT = 0xfffd,
    FIRST_PAIRED = 0x10000,
    LAST_POINT = 0x10ffff
};

static uint32_t unit_at(wide_encoding how, const uint8_t *bytes)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < how.unit; i++)
        unit = unit << 8 | bytes[how.big_endian ? i : how.unit - 1 - i];
    return unit;
}

static void put_unit(wide_encoding how, uint32_t unit, buffer *out)
{
    for (size_t i = 0; i < how.unit; i++)
        buffer_append(
            out, &(uint8_t){(uint8_t)(unit >> 8 * (how.big_endian ? how.unit - 1 - i : i))}, 1);
}

size_t wide_text_size(wide_encoding how, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at + how.unit <= size; at += how.unit)
        if (unit_at(how, bytes + at) == 0)
            return at;
    return size;
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >= first && unit <= first + SURROGATE_BITS;
}

/* Returns how many bytes the character takes. */
static size_t read_point(wide_encoding how, const uint8_t *bytes, size_t size, uint32_t *point)
{
    *point = REPLACEMENT;
    if (size < how.unit)
        return size;
    uint32_t unit = unit_at(how, bytes);
    uint32_t next = how.unit == 2 && size >= 4 ? unit_at(how, bytes + 2) : 0;
    if (is_surrogate(unit, HIGH_SURROGATE) && is_surrogate(next, LOW_SURROGATE)) {
        *point = FIRST_PAIRED + ((unit & SURROGATE_BITS) << 10 | (next & SURROGATE_BITS));
        return 4;
    }
    if (unit && unit <= LAST_POINT && !is_surrogate(unit, HIGH_SURROGATE) &&
        !is_surrogate(unit, LOW_SURROGATE))
        *point = unit;
    return how.unit;
}

void wide_text_read(wide_encoding how, const uint8_t *bytes, size_t size, text_space *out)
{
    size_t used = 0;
    for (size_t at = 0; at < size;) {
        char utf8[4];
        uint32_t point;
        at += read_point(how, bytes + at, size - at, &point);
        size_t length = utf8_encode(point, utf8);
        if (used + length >= sizeof out->text)
            break;
        memcpy(out->text + used, utf8, length);
        used += length;
    }
    out->text[used] = '\0';
}

bool wide_text_write(wide_encoding how, const char *text, buffer *out)
{
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t point;
        size_t length = utf8_decode(text, (size_t)(end - text), &point);
        if (length == 0)
            return false;
        text += length;
        if (how.unit == 2 && point >= FIRST_PAIRED) {
            put_unit(how, HIGH_SURROGATE | (point - FIRST_PAIRED) >> 10, out);
            point = LOW_SURROGATE | (point & SURROGATE_BITS);
        }
        put_unit(how, point, out);
    }
    return true;
}
