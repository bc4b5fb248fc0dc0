/* A parsed filter, for the files that build, evaluate and review it. */
#ifndef CONSOLE_FILTER_TREE_H
#define CONSOLE_FILTER_TREE_H

#include "base/suggest.h"
#include "console/filter/filter.h"
#include "console/filter/quantity.h"
#include "console/filter/tokens.h"

typedef enum value_type {
    HOLDS_ANY, /* a game's field or detail, or a column that is compared both ways */
    HOLDS_TEXT,
    HOLDS_NUMBER, /* never negative */
    HOLDS_SWITCH,
    HOLDS_TIME
} value_type;

/* What filters know of a name that is peertop's own. */
typedef struct name_info {
    unsigned kinds; /* a bit for each row_kind */
    const char *key;
    const char *aliases;
    value_type type;
    unit counts;
    const char *values; /* all that text can be, or the words that a number can be shown as */
    const char *usual;  /* for text that a game can add to; NULL if it is free text */
    /* For a key of the JSON that is not a column; and the milliseconds of a HOLDS_TIME. */
    pt_value (*value)(const column *self, const cell_source *at);
    void (*format)(const column *self, const cell_source *at, buffer *out);
} name_info;

typedef struct term {
    comparison how;
    char *source; /* as it was written */

    char name[COLUMN_KEY_SIZE];
    /* Each has a NULL `value` where the name cannot be that. A game's field or detail comes first,
     * so that an alias in `own` never hides one. */
    column field, detail, own;
    const name_info *info; /* of `own`; NULL only for plain text */

    char *text, *folded;
    bool quoted;
    bool is_number, has_unit, is_time, is_switch, is_null;
    bool is_silence; /* state=silent, which a peer's cell shows while it is still Connected */
    double number;
    time_spec time;
    bool flag;
    bool never_holds; /* whatever the game */

    /* Whether the game has this name, as of that model and revision. */
    const session_mirror *asked;
    uint64_t asked_revision;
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
    term **terms; /* in the order written */
    size_t count;
    buffer *scratch; /* two, kept from row to row */
};

/* filter_term.c: reads a word or a term. On failure, `in` is at the mistake. */
bool term_parse(row_kind kind, filter_reader *in, term *out, pt_error *error);

/* filter_names.c */
/* Fills in the columns and `info` from the term's name. */
bool term_find_name(row_kind kind, term *out, pt_error *error);
/* Whether the session has a field, or a peer has a detail, of the term's name. False if
 * `session` is NULL. */
bool term_name_is_games(term *one, row_kind kind, const session_mirror *session);
/* NULL unless it is a column, an alias or a key of the JSON. */
const name_info *name_info_find(row_kind kind, const char *name);
void suggest_own_names(suggestion *hint, row_kind kind);

/* filter_values.c: each is false, with the reason, if no value can satisfy the term. For != and !~,
 * it is false if every value does. */
bool own_value_possible(const term *one, pt_error *why);
bool field_value_possible(const term *one, const pt_field *field, pt_error *why);

/* filter_conflict.c */
typedef struct conflict_search {
    const filter *whole;
    const session_mirror *session; /* may be NULL */
    size_t steps;                  /* of all the searches so far */
    bool certain; /* only what is so in every game: an alias may be a game's own name */
    pt_error why; /* the first obstacle that the last search met */
} conflict_search;

/* False if no row can satisfy this part. True if one may, or if it is too long to tell. */
bool conflict_free(conflict_search *search, const node *part);

#endif
