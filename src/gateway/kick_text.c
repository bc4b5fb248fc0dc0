#include "gateway/kick_text.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "app/xalloc.h"
#include "base/text.h"

/* Letters that Unicode does not decompose. */
static const char *ascii_spelling(uint32_t point)
{
    static const struct {
        uint32_t point;
        const char *ascii;
    } spellings[] = {{U'ß', "ss"}, {U'æ', "ae"}, {U'Æ', "AE"}, {U'œ', "oe"}, {U'Œ', "OE"},
                     {U'ø', "o"},  {U'Ø', "O"},  {U'ł', "l"},  {U'Ł', "L"},  {U'đ', "d"},
                     {U'Đ', "D"},  {U'ð', "d"},  {U'þ', "th"}, {U'ı', "i"},  {U'“', "\""},
                     {U'”', "\""}, {U'„', "\""}, {U'«', "\""}, {U'»', "\""}};
    for (size_t i = 0; i < COUNT(spellings); i++)
        if (spellings[i].point == point)
            return spellings[i].ascii;
    return point < ' ' ? " " : "?";
}

/* Text that would be nothing but question marks becomes empty. */
static void spell_in_ascii(buffer *text)
{
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_ssize_t size = utf8proc_map((const utf8proc_uint8_t *)buffer_text(text), 0, &mapped,
                                         UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                             UTF8PROC_STRIPMARK | UTF8PROC_LUMP | UTF8PROC_IGNORE);
    buffer_truncate(text, 0);
    for (utf8proc_ssize_t at = 0; at < size;) {
        uint32_t point;
        size_t length = utf8_decode((const char *)mapped + at, (size_t)(size - at), &point);
        if (length == 1 && point >= ' ' && point <= '~')
            buffer_append(text, mapped + at, 1);
        else
            buffer_puts(text, ascii_spelling(length ? point : '?'));
        at += (utf8proc_ssize_t)MAX(length, 1);
    }
    if (strspn(buffer_text(text), "? ,.!") == text->size)
        buffer_truncate(text, 0);
    free(mapped);
}

static void set_reason(kick_text *text, const char *reason, size_t size)
{
    buffer_truncate(&text->reason, 0);
    buffer_append(&text->reason, reason, utf8_valid_prefix(reason, size));
}

/* Sets the reason to the longest start of `whole` that can be built. */
static void cut_reason(kick_text *text, const buffer *whole, kick_text_test builds, void *user)
{
    size_t fits = 0;
    size_t fails = whole->size + 1;
    while (fails - fits > 1) {
        size_t middle = fits + (fails - fits) / 2;
        set_reason(text, buffer_text(whole), middle);
        *(builds(user, text) ? &fits : &fails) = middle;
    }
    set_reason(text, buffer_text(whole), fits);
}

bool kick_text_fit(kick_text *text, kick_text_test builds, void *user)
{
    if (builds(user, text))
        return true;
    buffer whole = text->reason;
    text->reason = (buffer){0};
    cut_reason(text, &whole, builds, user);

    /* If the next character can be built alone, it was only the length that stopped it. */
    size_t kept = text->reason.size;
    const char *rest = buffer_text(&whole) + kept;
    uint32_t point;
    size_t next = utf8_decode(rest, whole.size - kept, &point);
    set_reason(text, rest, next);
    if (next && builds(user, text)) {
        set_reason(text, buffer_text(&whole), kept);
    } else {
        spell_in_ascii(&whole);
        spell_in_ascii(&text->admin);
        spell_in_ascii(&text->peer);
        cut_reason(text, &whole, builds, user);
    }
    buffer_free(&whole);
    return builds(user, text);
}

void kick_text_free(kick_text *text)
{
    buffer_free(&text->reason);
    buffer_free(&text->admin);
    buffer_free(&text->peer);
}
