#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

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
    buffer copy = {0};
    buffer_append(&copy, text, strnlen(text, size));
    return buffer_take(&copy);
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

/* Those after HIDDEN show or not by what is around them. */
typedef enum appearance {
    VISIBLE,
    SPACE,
    HIDDEN,   /* a control, a direction override, a line separator, or ignorable anywhere */
    BLANK,    /* it takes room and draws nothing */
    MODIFIER, /* a joiner or selector, which scripts and emoji need after what it changes */
    MARK      /* it draws on the character before */
} appearance;

static appearance appearance_of(uint32_t point)
{
    static const struct {
        uint32_t first, last;
        appearance is;
    } ranges[] = {
        {0x00, 0x1f, HIDDEN},       {0x20, 0x20, SPACE},          {0x21, 0x7e, VISIBLE},
        {0x7f, 0x9f, HIDDEN},       {0xa0, 0xa0, BLANK},          {0xad, 0xad, HIDDEN},
        {0x34f, 0x34f, HIDDEN},     {0x61c, 0x61c, HIDDEN},       {0x115f, 0x1160, HIDDEN},
        {0x1680, 0x1680, BLANK},    {0x17b4, 0x17b5, HIDDEN},     {0x180b, 0x180d, MODIFIER},
        {0x180e, 0x180e, HIDDEN},   {0x180f, 0x180f, MODIFIER},   {0x2000, 0x200a, BLANK},
        {0x200b, 0x200b, HIDDEN},   {0x200c, 0x200d, MODIFIER},   {0x200e, 0x200f, HIDDEN},
        {0x2028, 0x202e, HIDDEN},   {0x202f, 0x202f, BLANK},      {0x205f, 0x205f, BLANK},
        {0x2060, 0x206f, HIDDEN},   {0x2800, 0x2800, BLANK},      {0x3000, 0x3000, BLANK},
        {0x303f, 0x303f, BLANK},    {0x3164, 0x3164, HIDDEN},     {0xfe00, 0xfe0f, MODIFIER},
        {0xfeff, 0xfeff, HIDDEN},   {0xffa0, 0xffa0, HIDDEN},     {0xfff0, 0xfffc, HIDDEN},
        {0xfffe, 0xffff, HIDDEN},   {0x13441, 0x13442, BLANK},    {0x1bca0, 0x1bca3, HIDDEN},
        {0x1d159, 0x1d159, BLANK},  {0x1d173, 0x1d17a, HIDDEN},   {0x1f3fb, 0x1f3ff, MODIFIER},
        {0xe0000, 0xe00ff, HIDDEN}, {0xe0100, 0xe01ef, MODIFIER}, {0xe01f0, 0xe0fff, HIDDEN},
    };
    for (size_t i = 0; i < COUNT(ranges) && point >= ranges[i].first; i++)
        if (point <= ranges[i].last)
            return ranges[i].is;
    return wcwidth((wchar_t)point) == 0 ? MARK : VISIBLE;
}

/* What surrounds a character in its word, which ends at a space or at anything hidden. */
typedef struct surroundings {
    const char *end;   /* of the text */
    uint32_t previous; /* 0 at the start, and after an escape */
    bool visible_before;
    const char *decider; /* the next character that is visible or ends the word, once looked for */
    bool visible_after;
} surroundings;

static bool is_visible_after(surroundings *around, const char *at)
{
    if (around->decider && at <= around->decider)
        return around->visible_after;
    appearance next = BLANK;
    for (size_t length = 0; next > HIDDEN;) {
        uint32_t point = 0;
        at += length;
        length = utf8_decode(at, (size_t)(around->end - at), &point);
        next = length ? appearance_of(point) : HIDDEN;
    }
    around->decider = at;
    around->visible_after = next == VISIBLE;
    return around->visible_after;
}

/* Whether a reader could not tell that the character at `at` is there. */
static bool goes_unseen(appearance is, const char *at, surroundings *around)
{
    uint32_t previous = around->previous;
    bool has_base = around->visible_before && previous;
    switch (is) {
    case BLANK:
        return !around->visible_before || !is_visible_after(around, at);
    case MODIFIER: /* none changes an ASCII letter */
        return !has_base || ((previous | 0x20) >= 'a' && (previous | 0x20) <= 'z');
    case MARK:
        return !has_base && !(previous == ' ' && is_visible_after(around, at));
    default:
        return is == HIDDEN;
    }
}

static void append_escape(buffer *out, uint32_t point, bool raw_byte)
{
    if (point == '\n')
        buffer_puts(out, "\\n");
    else if (point == '\t')
        buffer_puts(out, "\\t");
    else if (raw_byte || point < 0x80)
        buffer_printf(out, "\\x%02x", (unsigned)point);
    else if (point < 0x10000)
        buffer_printf(out, "\\u%04x", (unsigned)point);
    else
        buffer_printf(out, "\\U%08x", (unsigned)point);
}

void text_append_safe(buffer *out, const char *text, bool ascii)
{
    size_t size = strlen(text);
    size_t plain = 0;
    surroundings around = {.end = text + size};
    for (size_t at = 0; at < size;) {
        uint32_t point;
        size_t length = utf8_decode(text + at, size - at, &point);
        size_t next = at + MAX(length, 1);
        appearance is = length ? appearance_of(point) : HIDDEN;
        bool escaped = (ascii && point > 0x7f) || goes_unseen(is, text + at, &around);
        if (escaped) {
            buffer_append(out, text + plain, at - plain);
            append_escape(out, point, length == 0);
            plain = next;
        }
        around.previous = escaped ? 0 : point;
        if (is <= HIDDEN)
            around.visible_before = is == VISIBLE;
        at = next;
    }
    buffer_append(out, text + plain, size - plain);
}

void text_append_name(buffer *out, const char *name)
{
    size_t size = strlen(name);
    if (strspn(name, " ") == size) {
        buffer_puts(out, "\"");
        for (size_t i = 0; i < size; i++)
            append_escape(out, ' ', false);
        buffer_puts(out, "\"");
    } else if (name[0] == ' ' || name[size - 1] == ' ') {
        buffer_printf(out, "\"%s\"", name);
    } else {
        buffer_append(out, name, size);
    }
}
