/* Prints rows of the mirror on stdout, as aligned text or as JSON. */
#ifndef CLI_PRINT_TABLE_H
#define CLI_PRINT_TABLE_H

#include "console/listing.h"
#include "console/profile.h"

/* The profile chooses the columns and their order. `only` may be NULL. */
void print_table(const profile *settings, const model *session, row_kind kind, const filter *only,
                 bool as_json);

#endif
