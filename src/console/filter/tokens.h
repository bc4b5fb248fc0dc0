/* Finds where a filter's words, operators and keywords begin and end. */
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
    bool logic; /* if false, keywords and brackets are plain text */
} filter_reader;

static inline bool is_ordering(comparison op)
{
    return op <= ABOVE;
}

static inline bool is_negative(comparison op)
{
    return op == DIFFERS || op == LACKS;
}

const char *skip_spaces(const char *at);
/* Each returns the length of the operator or keyword at `at`, or 0 if there is none. */
size_t operator_at(const char *at, comparison *out);
size_t keyword_at(const char *at, keyword *out);
/* The length of an unquoted word. `is_value` is true for the word after an operator. */
size_t word_length(const filter_reader *in, bool is_value);
/* Whether a name and an operator come next. */
bool starts_term(const char *at);
/* A single quote counts only if a later one ends a word, so apostrophes need no escaping. */
bool opens_quote(const char *at);

/* Whether the text has a keyword, or a bracketed term. If it has neither, "(Timeout)" and ":)" are
 * plain words to search for. */
bool uses_logic(const char *text);

#endif
