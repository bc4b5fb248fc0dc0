/* UTF-8, copying text into valid UTF-8, and ASCII case. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"

/* Returns the length of the character at `text`, or 0 if there is none or it is malformed. */
size_t utf8_decode(const char *text, size_t size, uint32_t *point);
/* Returns the number of bytes written. */
size_t utf8_encode(uint32_t point, char out[4]);
/* The length of the longest prefix that is valid UTF-8. */
size_t utf8_valid_prefix(const char *text, size_t size);

/* Copies any bytes into a NUL-terminated UTF-8 string, and returns its length. Malformed bytes and
 * NULs become U+FFFD, and a copy that does not fit is cut between characters. */
size_t text_clean(char *out, size_t capacity, const char *text, size_t size);
/* text_clean() for a string. NULL is treated as "". */
size_t text_copy(char *out, size_t capacity, const char *text);
/* text_copy() into a new string of at most `limit` bytes. Returns NULL if memory runs out. */
char *text_duplicate(const char *text, size_t limit);
/* Frees the string at `slot` and stores text_duplicate() of `text`, or NULL. Sets `changed`, which
 * may be NULL, if the text differs. Returns false if memory runs out. */
bool text_replace(char **slot, const char *text, size_t limit, bool *changed);

/* Copies at most `size` bytes, unchanged, to a new string. Returns NULL if memory runs out. */
char *text_prefix(const char *text, size_t size);

/* Skips a UTF-8 byte order mark, which editors and PowerShell put at the start of a file. */
const char *skip_byte_order_mark(const char *text);

static inline const char *text_or_null(const char *text)
{
    return *text ? text : NULL;
}

static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* strcmp() and strncmp() that ignore the case of ASCII letters, whatever the locale. */
int ascii_casecmp(const char *a, const char *b);
int ascii_ncasecmp(const char *a, const char *b, size_t size);

#endif
