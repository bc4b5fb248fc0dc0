/* One term of a filter: parsing it, resolving its name, and checking its value. */
#ifndef CONSOLE_FILTER_TERM_H
#define CONSOLE_FILTER_TERM_H

#include "console/filter/tree.h"

/* Parses a plain word, or a name, an operator and a value with its unit. On failure, `in` is left
 * at the mistake. */
bool term_parse(row_kind kind, filter_reader *in, term *out, pt_error *error);

/* Fills in the term's `field`, `detail` and `builtin`. */
bool term_resolve_name(row_kind kind, term *out, pt_error *error);
/* Whether a record field or peer detail has the term's name. False if `session` is NULL. */
bool term_names_game_data(term *one, row_kind kind, const session_mirror *session);

/* Each fails if no value can satisfy the term; for != and !~, if every value does. */
bool builtin_value_possible(const term *one, pt_error *why);
bool field_value_possible(const term *one, const pt_field *field, pt_error *why);

#endif
