/* What a filter is about: its kind of row, the rows that it is limited to, and the values that it
 * compares. */
#ifndef CONSOLE_FILTER_SUBJECT_H
#define CONSOLE_FILTER_SUBJECT_H

#include "console/filter/filter.h"

/* Whichever of ROWS_EVENTS, ROWS_RECORDS and ROWS_PEERS has the most of the names that the text
 * compares, and among equals the first. The text need not parse. */
row_kind filter_guess_kind(const char *text, const session_mirror *session);
/* The value that a built-in column must equal in every matching row, as typed; or NULL. */
const char *filter_required_value(const filter *self, const char *key);
bool filter_has_plain_words(const filter *self);
/* Appends "hp 0, rtt 340 ms": a row's value of each name compared, except those that name it. */
void filter_append_values(const filter *self, const cell_source *at, buffer *out);

#endif
