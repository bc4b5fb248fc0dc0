/* Checks that a term asks for a value that its column or field can have. */
#ifndef CONSOLE_FILTER_VALUES_H
#define CONSOLE_FILTER_VALUES_H

#include "console/filter/tree.h"

/* Each fails if no value can satisfy the term; for != and !~, if every value does. */
bool builtin_value_possible(const term *one, pt_error *why);
bool field_value_possible(const term *one, const pt_field *field, pt_error *why);

#endif
