/* Splits a typed line into words, with quotes to keep spaces, and joins words back into a line. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include "base/buffer.h"

/* Zeroed, it is empty. It owns its words. */
typedef struct words {
    char **items;
    size_t count;
} words;

/* A quote opens only at the start of a word or after ':' or '=', so an apostrophe needs no care.
 * Inside double quotes, \" and \\ stand for themselves. `out` is empty after a failure. */
bool words_split(const char *line, words *out, pt_error *error);
bool words_add(words *list, const char *word);
void words_free(words *list);
/* Appends one word so that words_split() gives it back. */
void words_append_quoted(buffer *out, const char *word);

/* With `at` on an opening quote, appends what it encloses to `out`, which may be NULL. Returns the
 * place after the closing quote, or NULL if there is none. */
const char *quoted_take(const char *at, buffer *out);
/* Appends text in double quotes, with \" and \\ where needed. */
void quoted_append(buffer *out, const char *text);

#endif
