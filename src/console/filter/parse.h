/* The filter's grammar. `not` binds tightest, then `and` or a space, then `or`. */
#ifndef CONSOLE_FILTER_PARSE_H
#define CONSOLE_FILTER_PARSE_H

#include "console/filter/tree.h"

/* Fills in the root and terms of `out`. Without `logic`, keywords and brackets are plain text. */
bool filter_parse_tree(struct filter *out, const char *text, bool logic, pt_error *error);

#endif
