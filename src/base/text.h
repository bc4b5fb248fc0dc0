/* UTF-8, and the one place where a stranger's text is made safe for a screen or a log. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"

/* Returns the length of the character at `text`, or 0 if there is none or it is malformed. */
size_t utf8_decode(const char *text, size_t size, uint32_t *point);
/* Returns the length written. */
size_t utf8_encode(uint32_t point, char out[4]);
/* The length of the longest prefix that is valid. */
size_t utf8_valid_prefix(const char *text, size_t size);

/* Copies any bytes as terminated UTF-8: malformed bytes and NULs become U+FFFD, and the copy is cut
 * between characters to fit. Returns its length. */
size_t text_clean(char *out, size_t capacity, const char *text, size_t size);
/* The same for a terminated string; NULL is taken as "". */
size_t text_copy(char *out, size_t capacity, const char *text);
/* The same into new memory, `limit` bytes at most. NULL if memory runs out. */
char *text_duplicate(const char *text, size_t limit);
/* Replaces the owned string at `slot` with a clean copy, or with NULL. False if memory runs out. */
bool text_replace(char **slot, const char *text, size_t limit, bool *changed);

/* Copies at most `size` bytes, unchanged, to a new string. Returns NULL if memory runs out. */
char *text_prefix(const char *text, size_t size);

static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* strcmp() and strncmp() that ignore the case of ASCII letters, whatever the locale. */
int ascii_casecmp(const char *a, const char *b);
int ascii_ncasecmp(const char *a, const char *b, size_t size);

/* Appends text with everything that a terminal would act on or hide written as an escape: \n,
 * \x1b, \u202e. So are a blank at the edge of a word, and a mark with nothing to draw on. With
 * `ascii`, so is every character beyond ASCII. */
void text_append_safe(buffer *out, const char *text, bool ascii);
/* Appends a name, in quotes if it is empty or has a space at either end; one that is only spaces
 * has them as escapes. It is not made safe. */
void text_append_name(buffer *out, const char *name);

#endif
