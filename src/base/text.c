#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

static const char replacement[] = "\xef\xbf\xbd";

size_t utf8_decode(const char *text, size_t size, uint32_t *point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (size == 0)
        return 0;
    uint32_t lead = (unsigned char)text[0];
    *point = lead;
    if (lead < 0x80)
        return 1;
    size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    if (length == 0 || length > size)
        return 0;
    uint32_t value = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        uint32_t next = (unsigned char)text[i];
        if ((next & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (next & 0x3f);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *point = value;
    return length;
}

size_t utf8_encode(uint32_t point, char out[4])
{
    static const uint32_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, point >>= 6)
        out[i] = (char)(0x80 | (point & 0x3f));
    out[0] = (char)(lead[length] | point);
    return length;
}

size_t utf8_valid_prefix(const char *text, size_t size)
{
    size_t at = 0;
    uint32_t point;
    for (size_t length; (length = utf8_decode(text + at, size - at, &point)) > 0;)
        at += length;
    return at;
}

size_t text_clean(char *out, size_t capacity, const char *text, size_t size)
{
    size_t used = 0;
    for (size_t at = 0; at < size;) {
        uint32_t point;
        size_t length = utf8_decode(text + at, size - at, &point);
        bool good = length > 0 && point != 0;
        size_t needed = good ? length : sizeof replacement - 1;
        if (used + needed >= capacity)
            break;
        memcpy(out + used, good ? text + at : replacement, needed);
        used += needed;
        at += good ? length : 1;
    }
    out[used] = '\0';
    return used;
}

size_t text_copy(char *out, size_t capacity, const char *text)
{
    return text_clean(out, capacity, text, text ? strlen(text) : 0);
}

char *text_duplicate(const char *text, size_t limit)
{
    size_t size = text ? strlen(text) : 0;
    size_t longest = size && utf8_valid_prefix(text, size) < size ? size * 3 : size;
    size_t capacity = MIN(longest, limit) + 1;
    char *copy = malloc(capacity);
    if (copy)
        text_clean(copy, capacity, text, size);
    return copy;
}

static bool same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_replace(char **slot, const char *text, size_t limit, bool *changed)
{
    if (same(*slot, text))
        return true;
    char *copy = text ? text_duplicate(text, limit) : NULL;
    if (text && !copy)
        return false;
    if (changed && !same(*slot, copy))
        *changed = true;
    free(*slot);
    *slot = copy;
    return true;
}

char *text_prefix(const char *text, size_t size)
{
    size = strnlen(text, size);
    char *copy = calloc(size + 1, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

int ascii_ncasecmp(const char *a, const char *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        int order = (unsigned char)ascii_lower(a[i]) - (unsigned char)ascii_lower(b[i]);
        if (order != 0 || !a[i])
            return order;
    }
    return 0;
}

int ascii_casecmp(const char *a, const char *b)
{
    return ascii_ncasecmp(a, b, SIZE_MAX);
}

const char *skip_byte_order_mark(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}
