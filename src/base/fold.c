#include "base/fold.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/text.h"

enum { DOTLESS_I = 0x131, FIRST_JAMO = 0x1100, LAST_JAMO = 0x11ff, NOT_SIMPLE = 0xffff };

#define DOTTED_I_FOLDED "i\xcc\x87"

static bool is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

static utf8proc_int32_t map_dotless_i(utf8proc_int32_t point, void *user)
{
    (void)user;
    return point == DOTLESS_I ? 'i' : point;
}

static void append_unicode(buffer *out, const char *text, size_t size)
{
    utf8proc_uint8_t *folded;
    if (utf8proc_map_custom((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &folded,
                            UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD, map_dotless_i,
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

/* Returns the single character that this folds to. Returns NOT_SIMPLE if it folds to several, or if
 * it can combine with the character before it. */
static uint16_t fold_alone(const char *text, size_t size, uint32_t point)
{
    buffer folded = {0};
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)point);
    if ((category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) ||
        (point >= FIRST_JAMO && point <= LAST_JAMO))
        return NOT_SIMPLE;
    append_unicode(&folded, text, size);
    bool single = folded.size > 0 && !folded.failed &&
                  utf8_decode(folded.data, folded.size, &point) == folded.size;
    buffer_free(&folded);
    return single && point < NOT_SIMPLE ? (uint16_t)point : NOT_SIMPLE;
}

typedef struct character {
    size_t size;     /* 0 at the end, and for a byte that is not UTF-8 */
    uint16_t folded; /* 0 when `size` is 0 */
} character;

/* utf8proc takes about 200 ns a character, and a filter folds every row, so results are cached. */
static inline character read_character(const char *text, const char *end)
{
    static _Atomic uint16_t cache[NOT_SIMPLE];
    uint32_t point;
    if (is_ascii(*text))
        return (character){.size = *text != '\0', .folded = (uint16_t)ascii_lower(*text)};
    size_t size = utf8_decode(text, (size_t)(end - text), &point);
    if (size == 0 || point >= NOT_SIMPLE)
        return (character){.size = size, .folded = size ? NOT_SIMPLE : 0};
    if (!cache[point])
        cache[point] = fold_alone(text, size, point);
    return (character){.size = size, .folded = cache[point]};
}

/* Appends up to one chunk of characters that fold on their own. Returns the rest of the text. */
static const char *append_simple(buffer *out, const char *text, const char *end)
{
    char chunk[256];
    size_t used = 0;
    character now = read_character(text, end);
    while (now.size > 0 && now.folded != NOT_SIMPLE && used + 4 <= sizeof chunk) {
        character next = read_character(text + now.size, end);
        if (next.folded == NOT_SIMPLE)
            break;
        if (now.folded < 0x80)
            chunk[used++] = (char)now.folded;
        else
            used += utf8_encode(now.folded, chunk + used);
        text += now.size;
        now = next;
    }
    buffer_append(out, chunk, used);
    return text;
}

/* Appends one character and those that may combine with it, or one malformed byte. */
static const char *append_sequence(buffer *out, const char *text, const char *end)
{
    size_t size = read_character(text, end).size;
    if (size == 0) {
        buffer_append(out, text, 1);
        return text + 1;
    }
    for (character next; (next = read_character(text + size, end)).folded == NOT_SIMPLE;)
        size += next.size;
    append_unicode(out, text, size);
    return text + size;
}

void fold_append(buffer *out, const char *text)
{
    const char *end = text + strlen(text);
    while ((text = append_simple(out, text, end)) < end)
        text = append_sequence(out, text, end);
}

typedef int text_test(const char *a, const char *b);

/* Returns `without_memory` if memory runs out. */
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
    /* Most texts differ within their leading ASCII, which needs no allocation. */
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
