/* Fuzzes fetching: a request, the stored messages that answer it, and the piece that comes back. */
#ifndef TESTS_FUZZ_SUPPORT_PIECES_H
#define TESTS_FUZZ_SUPPORT_PIECES_H

#include "fuzz/support/harness.h"

/* Appends a FETCH for each kind of query, and a CANCEL. */
void append_fetches(buffer *out);
/* Appends a WELCOME that offers a history, and a PIECE for each of the first three requests. */
void append_pieces(buffer *out);

void pieces_prepare(void);
/* Takes messages as a history, answers each FETCH among them for a viewer, and reads the answers.
 * Then reads the input itself as every kind of piece. */
void pieces_try(bytes input);

#endif
