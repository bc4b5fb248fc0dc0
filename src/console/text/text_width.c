#include "console/text/text_width.h"

#include "base/text.h"
#include "os/locale.h"
#include "os/safe_text.h"

/* Emoji joiners and modifiers are dropped: terminals disagree on a combined emoji's width. */
static bool changes_width(uint32_t point)
{
    return point == 0x200d || point == 0xfe0e || point == 0xfe0f ||
           (point >= 0x1f3fb && point <= 0x1f3ff);
}

/* Appends as much escaped text as fits, and returns its width. Sets `*whole` if all of it did. */
static size_t append_within(buffer *out, const char *safe, size_t size, size_t width, bool *whole)
{
    enum { MAX_MARKS = 3 }; /* per character; more would be drawn over other rows */
    size_t used = 0;
    size_t marks = MAX_MARKS;
    size_t at = 0;
    for (size_t length; at < size; at += length) {
        uint32_t point;
        length = utf8_decode(safe + at, size - at, &point);
        int columns = point < 0x80 ? 1 : os_char_width(point);
        if (changes_width(point) || (columns == 0 && marks++ >= MAX_MARKS))
            continue;
        size_t needed = columns < 0 ? 1 : (size_t)columns;
        if (needed > width - used)
            break;
        if (out)
            buffer_append(out, columns < 0 ? "?" : safe + at, columns < 0 ? 1 : length);
        marks = needed ? 0 : marks;
        used += needed;
    }
    *whole = at >= size;
    return used;
}

static bool is_plain(const char *text, size_t *size)
{
    for (*size = 0; text[*size] >= ' ' && text[*size] <= '~';)
        ++*size;
    return !text[*size];
}

size_t text_append_cut(buffer *out, const char *text, size_t width)
{
    size_t size;
    if (is_plain(text, &size) && size <= width) {
        if (out)
            buffer_append(out, text, size);
        return size;
    }
    bool ascii = !os_locale_is_utf8();
    bool whole;
    buffer safe = {0};
    text_append_safe(&safe, text, ascii);
    append_within(NULL, buffer_text(&safe), safe.size, width, &whole);
    bool cut = !whole && width > 0;
    size_t used = append_within(out, buffer_text(&safe), safe.size, width - cut, &whole);
    if (cut && out)
        buffer_puts(out, ascii ? "~" : "…");
    buffer_free(&safe);
    return used + cut;
}

size_t text_width(const char *text)
{
    return text_append_cut(NULL, text, SIZE_MAX);
}

void text_append_fitted(buffer *out, const char *text, size_t width, bool align_right)
{
    if (align_right)
        buffer_printf(out, "%*s", (int)(width - text_append_cut(NULL, text, width)), "");
    size_t used = text_append_cut(out, text, width);
    if (!align_right)
        buffer_printf(out, "%*s", (int)(width - used), "");
}
