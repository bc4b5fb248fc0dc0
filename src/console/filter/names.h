/* Resolves the name in a term: to a built-in column, or to a field or detail of the game's. */
#ifndef CONSOLE_FILTER_NAMES_H
#define CONSOLE_FILTER_NAMES_H

#include "console/filter/tree.h"

/* Fills in the term's `field`, `detail` and `builtin`. */
bool term_resolve_name(row_kind kind, term *out, pt_error *error);
/* Whether a record field or peer detail has the term's name. False if `session` is NULL. */
bool term_names_game_data(term *one, row_kind kind, const session_mirror *session);

#endif
