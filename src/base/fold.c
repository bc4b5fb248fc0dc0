#include "base/fold.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/text.h"

#define DOTLESS_I 0x131
#define DOTTED_I_FOLDED "i\xcc\x87"

static bool is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

static char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static utf8proc_int32_t dot_the_i(utf8proc_int32_t point, void *user)
{
    (void)user;
    return point == DOTLESS_I ? 'i' : point;
}

static void append_ascii(buffer *out, const char *text, size_t size)
{
    size_t start = out->size;
    buffer_append(out, text, size);
    for (size_t i = start; i < out->size; i++)
        out->data[i] = ascii_lower(out->data[i]);
}

static void append_unicode(buffer *out, const char *text, size_t size)
{
    utf8proc_uint8_t *folded;
    if (utf8proc_map_custom((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &folded,
                            UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD, dot_the_i,
                            NULL) < 0) {
        out->failed = true;
        return;
    }
    const char *rest = (const char *)folded;
    for (const char *dotted; (dotted = strstr(rest, DOTTED_I_FOLDED));) {
        buffer_append(out, rest, (size_t)(dotted - rest) + 1);
        rest = dotted + strlen(DOTTED_I_FOLDED);
    }
    buffer_puts(out, rest);
    free(folded);
}

/* The ASCII characters at the start, but for one that a combining mark may follow. */
static size_t plain_length(const char *text)
{
    size_t size = 0;
    while (text[size] && is_ascii(text[size]))
        size++;
    return size > 0 && text[size] ? size - 1 : size;
}

/* Nothing combines with a later ASCII character, so utf8proc need only see the runs between. */
void fold_append(buffer *out, const char *text)
{
    while (*text) {
        size_t size = plain_length(text);
        if (size == 0) {
            size_t run = 1;
            while (!is_ascii(text[run]))
                run++;
            size = utf8_valid_prefix(text, run);
            if (size > 0)
                append_unicode(out, text, size);
            else
                buffer_append(out, text, ++size);
        } else {
            append_ascii(out, text, size);
        }
        text += size;
    }
}

typedef int text_test(const char *a, const char *b);

/* Gives `without_memory` if the texts cannot be folded. */
static int test_folded(text_test *test, const char *a, const char *b, int without_memory)
{
    buffer first = {0};
    buffer second = {0};
    fold_append(&first, a);
    fold_append(&second, b);
    int result = first.failed || second.failed ? without_memory
                                               : test(buffer_text(&first), buffer_text(&second));
    buffer_free(&first);
    buffer_free(&second);
    return result;
}

static int starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static int contains(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

int fold_compare(const char *a, const char *b)
{
    /* Sorting calls this often, and most texts differ within their leading ASCII. */
    for (; *a && *b && is_ascii(*a) && is_ascii(*b) && is_ascii(a[1]) && is_ascii(b[1]); a++, b++)
        if (ascii_lower(*a) != ascii_lower(*b))
            return ascii_lower(*a) - ascii_lower(*b);
    if (!*a || !*b)
        return (*a != '\0') - (*b != '\0');
    int order = strcmp(a, b);
    return order == 0 ? 0 : test_folded(strcmp, a, b, order);
}

bool fold_equal(const char *a, const char *b)
{
    return fold_compare(a, b) == 0;
}

bool fold_starts_with(const char *text, const char *start)
{
    return test_folded(starts_with, text, start, false);
}

bool fold_contains(const char *text, const char *part)
{
    return test_folded(contains, text, part, false);
}
