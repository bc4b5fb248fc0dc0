/* Splits a typed line into words, with quotes to keep spaces, and joins words back into a line. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include "base/buffer.h"

/* Zeroed, it is empty. It owns its words. */
typedef struct words {
    char **items;
    size_t count;
} words;

/* A quote opens only at the start of a word or after NAME: or NAME=, so an apostrophe needs no
 * care. Inside double quotes, \" and \\ stand for themselves. `out` is empty after a failure. */
bool words_split(const char *line, words *out, pt_error *error);
bool words_add(words *list, const char *word);
void words_free(words *list);
/* Appends one word so that words_split() gives it back. */
void words_append_quoted(buffer *out, const char *word);

/* For splitting a word at a time. Each gives the start of the next word, or of the line's end. */
const char *words_skip_blanks(const char *at);
/* NULL unless the word at `at` is this one, with no quotes. */
const char *words_skip(const char *at, const char *word);
/* Adds the word at `start`. NULL after a failure. */
const char *words_take(const char *start, words *out, pt_error *error);
/* Whether a quote opens at `at`, in the word that begins at `start`. */
bool words_quote_opens(const char *start, const char *at);

/* With `at` on an opening quote, appends what it encloses to `out`, which may be NULL. Returns the
 * place after the closing quote, or NULL if there is none. */
const char *quoted_take(const char *at, buffer *out);
/* Appends text in double quotes, with \" and \\ where needed. */
void quoted_append(buffer *out, const char *text);

#endif
