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

static inline bool looks_for_part(comparison op)
{
    return op == CONTAINS || op == LACKS;
}

/* `order` is negative, 0 or positive, as from strcmp(). Not for ~, !~ or plain text. */
static inline bool order_fits(comparison op, int order)
{
    const bool fits[] = {[AT_MOST] = order <= 0, [AT_LEAST] = order >= 0, [BELOW] = (order < 0),
                         [ABOVE] = (order > 0),  [EQUALS] = order == 0,   [DIFFERS] = order != 0};
    return fits[op];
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
