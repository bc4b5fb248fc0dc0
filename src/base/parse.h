/* Reading the numbers, switches, names and lists that people type. */
#ifndef BASE_PARSE_H
#define BASE_PARSE_H

#include "base/buffer.h"

/* Each takes the whole text or fails. Integers are decimal, or hexadecimal after 0x. */
bool parse_int(const char *text, int64_t *out);
bool parse_uint(const char *text, uint64_t *out);
/* A finite number with a decimal point, whatever the locale. */
bool parse_real(const char *text, double *out);
/* on/off, yes/no, true/false or 1/0, in any case. */
bool parse_bool(const char *text, bool *out);
/* 90s, 30m, 2h, 7d, 4w, 3mo (of 30 days), 1y (of 365) or a sum such as 1d12h, up to 100 years; or
 * "forever", which is 0. */
bool parse_duration(const char *text, uint64_t *seconds, pt_error *error);
/* True for one that it refuses for a capital M, which is months to some and minutes to others. The
 * error offers both. */
bool duration_is_ambiguous(const char *text, pt_error *error);
/* The length of the HOST in HOST:PORT. */
size_t host_length(const char *address);
/* False if either is NULL. */
bool same_host(const char *a, const char *b);

/* Compares keywords: case does not matter, and '-' is '_'. */
bool name_equal(const char *a, const char *b);
/* 1 to PT_MAX_NAME letters, digits, '_' and '-', plus any characters in `extra`. */
bool name_valid(const char *name, const char *extra);

/* Copies the next item of a comma-separated list, trimmed and cut to fit, and moves `*list` past
 * it. False at the end. */
bool list_next(const char **list, char *item, size_t capacity);
/* The position of a keyword in such a list, or -1. */
int list_find(const char *list, const char *name);
/* Copies the item at a position. False if there is none. */
bool list_item(const char *list, int64_t position, char *item, size_t capacity);
/* Appends the list for a sentence: "off, normal or hard". */
void list_describe(buffer *out, const char *list);

#endif
