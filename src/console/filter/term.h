/* Parses one plain word of a filter, or one term: a name, an operator, and a value with its unit.
 */
#ifndef CONSOLE_FILTER_TERM_H
#define CONSOLE_FILTER_TERM_H

#include "console/filter/tree.h"

/* On failure, `in` is left at the mistake. */
bool term_parse(row_kind kind, filter_reader *in, term *out, pt_error *error);

#endif
