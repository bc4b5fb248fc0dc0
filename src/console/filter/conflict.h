/* Finds terms that contradict each other, by a backtracking search over a filter's `or`s. */
#ifndef CONSOLE_FILTER_CONFLICT_H
#define CONSOLE_FILTER_CONFLICT_H

#include "console/filter/tree.h"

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
