/* A parsed filter and its terms, shared by the files that build, evaluate and review it. */
#ifndef CONSOLE_FILTER_TREE_H
#define CONSOLE_FILTER_TREE_H

#include "console/filter/quantity.h"
#include "console/filter/tokens.h"
#include "console/table/columns.h"

/* The details that peertop itself gives events. They are valid even if no event has one yet. */
#define EVENT_DETAILS "name,address,stage,stayed_ms,cause,advice"

/* What a plain word's characters say about where it can be found. */
typedef struct word_form {
    bool has_space;
    double least_number;      /* it is not in 0, or in a number from 1 up to this size */
    uint64_t digits, modulus; /* for a word of digits alone, as 42 and 1000 for "042"; else 0 */
} word_form;

/* A comparison such as `rtt > 150 ms`, or a plain word to search for. */
typedef struct term {
    comparison op;
    char *source; /* the term as it was typed */

    char name[COLUMN_KEY_SIZE];
    /* What the name can refer to; `value` is NULL in those that it cannot. A game's field or detail
     * is tried first, so that an alias of a built-in column never hides one. */
    column field, detail, builtin;

    char *text, *folded; /* the value, and its case-folded form */
    bool quoted;
    bool is_number, has_unit, is_time, is_bool, is_null;
    bool is_silence; /* state=silent, which a peer's cell shows while its state is Connected */
    double number;
    time_range time;
    bool flag;
    bool never_holds; /* in any game */
    word_form form;

    /* The cached result of term_names_game_data(), for this mirror at this revision. */
    const session_mirror *cached_mirror;
    uint64_t cached_revision;
    bool game_has_name;
} term;

typedef enum node_kind { NODE_TERM, NODE_NOT, NODE_ALL, NODE_ANY } node_kind;

typedef struct node {
    node_kind kind;
    term *leaf;
    struct node *children;
    size_t count;
} node;

struct filter {
    row_kind kind;
    node root;
    term **terms; /* in the order typed */
    size_t count;
    buffer *scratch; /* two buffers, reused for every row */
};

/* Parses a plain word, or a name, an operator and a value with its unit. On failure, `in` is left
 * at the mistake. */
bool term_parse(row_kind kind, filter_reader *in, term *out, pt_error *error);

/* Fills in the term's `field`, `detail` and `builtin`. */
bool term_resolve_name(row_kind kind, term *out, pt_error *error);
/* Whether a record field or peer detail has the term's name. False if `session` is NULL. */
bool term_names_game_data(term *one, row_kind kind, const session_mirror *session);

word_form word_form_of(const char *folded);
/* Whether a searched cell of the record has this word. It needs `at->fields`, and a word with no
 * space, which cannot span two values. */
bool record_contains(const struct filter *self, const term *word, const cell_source *at);

/* Each fails if no value can satisfy the term; for != and !~, if every value does. */
bool builtin_value_possible(const term *one, pt_error *why);
bool field_value_possible(const term *one, const pt_field *field, pt_error *why);

typedef struct conflict_search {
    row_kind kind;
    const session_mirror *session; /* may be NULL */
    size_t steps;                  /* taken by all searches so far */
    bool any_game; /* find only conflicts that hold in every game: a game may use an alias's name */
    pt_error why;  /* the first conflict that the last search found */
} conflict_search;

/* False if no row can satisfy `part`. True if one may, or if the search takes too many steps. */
bool conflict_free(conflict_search *search, const node *part);

#endif
