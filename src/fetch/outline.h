/* The outline of a history: the times that it covers, and where its events are. */
#ifndef FETCH_OUTLINE_H
#define FETCH_OUTLINE_H

#include "fetch/piece.h"
#include "history/history_query.h"

/* It reads no block's messages. The history must not be empty. */
void outline_write(const history *past, const history_query *query, piece *out);
/* Appends the outline's blocks, from the contents of a piece's block. False if those are malformed
 * or memory runs out. */
bool outline_read(const buffer *contents, history *out);

#endif
