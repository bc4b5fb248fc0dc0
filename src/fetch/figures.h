/* The figures of the whole session over a range of its history, reduced for a graph. */
#ifndef FETCH_FIGURES_H
#define FETCH_FIGURES_H

#include "fetch/piece.h"
#include "history/history_query.h"
#include "history/session_series.h"

/* The history must not be empty. */
void figures_write(const history *past, const history_query *query, piece *out);
/* Reads the contents of a piece's block into an array, which the caller frees even after a failure.
 * False if they are malformed or memory runs out. */
bool figures_read(const buffer *contents, session_sample **samples, size_t *count);

#endif
