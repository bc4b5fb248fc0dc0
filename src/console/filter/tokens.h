/* Where a filter's words, signs and keywords begin and end. */
#ifndef CONSOLE_FILTER_TOKENS_H
#define CONSOLE_FILTER_TOKENS_H

#include "peertop/types.h"

typedef enum comparison {
    AT_MOST,
    AT_LEAST,
    BELOW,
    ABOVE,
    EQUALS,
    DIFFERS,
    CONTAINS,
    LACKS,
    PLAIN_TEXT
} comparison;

typedef enum keyword { KEYWORD_AND, KEYWORD_OR, KEYWORD_NOT, NO_KEYWORD } keyword;

typedef struct filter_reader {
    const char *at;
    bool logic; /* keywords and brackets count; else they are text like any other */
} filter_reader;

static inline bool is_ordering(comparison how)
{
    return how <= ABOVE;
}

static inline bool is_negative(comparison how)
{
    return how == DIFFERS || how == LACKS;
}

const char *skip_spaces(const char *at);
/* Each gives the length of what is at `at`, or 0. */
size_t sign_at(const char *at, comparison *out);
size_t keyword_at(const char *at, keyword *out);
/* A word without quotes. After a sign it `is_value`. */
size_t word_length(const filter_reader *in, bool is_value);
/* Whether a name and a sign follow. */
bool starts_term(const char *at);
/* A single quote counts only if another ends a word, so an apostrophe needs no care. */
bool opens_quote(const char *at);

/* Whether the text has a keyword, or a bracket round a term. Without them, "(Timeout)" and ":)" are
 * words to look for. */
bool uses_logic(const char *text);

#endif
