/* The filter language: words that must all hold. A word is plain text to look for, or a term such
 * as `type=Enemy`, `hp<20` or `owner!=Mika`. */
#ifndef CONSOLE_FILTER_H
#define CONSOLE_FILTER_H

#include "console/columns.h"

typedef struct filter filter;

/* NULL, with an error that points at the mistake, if it does not parse. */
filter *filter_parse(row_kind kind, const char *text, pt_error *error);
void filter_free(filter *self);
/* A NULL filter matches everything. */
bool filter_matches(const filter *self, const cell_source *at);
/* Whether the mirror must hold the records for this filter to work. */
bool filter_needs_records(const filter *self);
/* Whether a term names this column. */
bool filter_uses(const filter *self, const char *key);

#endif
