#include "game/commands/kick_text.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/text.h"
#include "base/util.h"

/* Letters that Unicode does not decompose. */
static const char *ascii_spelling(uint32_t code_point)
{
    static const struct {
        uint32_t letter;
        const char *ascii;
    } spellings[] = {{.letter = U'ß', .ascii = "ss"}, {.letter = U'æ', .ascii = "ae"},
                     {.letter = U'Æ', .ascii = "AE"}, {.letter = U'œ', .ascii = "oe"},
                     {.letter = U'Œ', .ascii = "OE"}, {.letter = U'ø', .ascii = "o"},
                     {.letter = U'Ø', .ascii = "O"},  {.letter = U'ł', .ascii = "l"},
                     {.letter = U'Ł', .ascii = "L"},  {.letter = U'đ', .ascii = "d"},
                     {.letter = U'Đ', .ascii = "D"},  {.letter = U'ð', .ascii = "d"},
                     {.letter = U'þ', .ascii = "th"}, {.letter = U'ı', .ascii = "i"},
                     {.letter = U'“', .ascii = "\""}, {.letter = U'”', .ascii = "\""},
                     {.letter = U'„', .ascii = "\""}, {.letter = U'«', .ascii = "\""},
                     {.letter = U'»', .ascii = "\""}};
    for (size_t i = 0; i < COUNT(spellings); i++)
        if (spellings[i].letter == code_point)
            return spellings[i].ascii;
    return code_point < ' ' ? " " : "?";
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
        uint32_t code_point;
        size_t length = utf8_decode((const char *)mapped + at, (size_t)(size - at), &code_point);
        if (length == 1 && code_point >= ' ' && code_point <= '~')
            buffer_append(text, mapped + at, 1);
        else
            buffer_puts(text, ascii_spelling(length ? code_point : '?'));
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

/* Sets the reason to the longest prefix of `whole` that can be built, by binary search. */
static void cut_reason(kick_text *text, const buffer *whole, kick_text_test can_build, void *user)
{
    size_t fits = 0;
    size_t fails = whole->size + 1;
    while (fails - fits > 1) {
        size_t middle = fits + (fails - fits) / 2;
        set_reason(text, buffer_text(whole), middle);
        *(can_build(user, text) ? &fits : &fails) = middle;
    }
    set_reason(text, buffer_text(whole), fits);
}

bool kick_text_fit(kick_text *text, kick_text_test can_build, void *user)
{
    if (can_build(user, text))
        return true;
    buffer whole = text->reason;
    text->reason = (buffer){0};
    cut_reason(text, &whole, can_build, user);

    /* If the next character can be built alone, it was only the length that stopped it. */
    size_t kept = text->reason.size;
    const char *rest = buffer_text(&whole) + kept;
    uint32_t code_point;
    size_t next = utf8_decode(rest, whole.size - kept, &code_point);
    set_reason(text, rest, next);
    if (next && can_build(user, text)) {
        set_reason(text, buffer_text(&whole), kept);
    } else {
        spell_in_ascii(&whole);
        spell_in_ascii(&text->admin);
        spell_in_ascii(&text->peer);
        cut_reason(text, &whole, can_build, user);
    }
    buffer_free(&whole);
    return can_build(user, text);
}

void kick_text_free(kick_text *text)
{
    buffer_free(&text->reason);
    buffer_free(&text->admin);
    buffer_free(&text->peer);
}
