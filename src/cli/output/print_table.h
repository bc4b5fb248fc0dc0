/* Prints rows of the mirror on stdout, as aligned text, JSON or CSV. */
#ifndef CLI_OUTPUT_PRINT_TABLE_H
#define CLI_OUTPUT_PRINT_TABLE_H

#include "console/filter/sorted_rows.h"
#include "console/profile/profile.h"

typedef enum table_form { FORM_TEXT, FORM_JSON, FORM_CSV } table_form;

/* The profile chooses the columns and their order. `only` may be NULL. */
void print_table(const profile *settings, const session_mirror *session, row_kind kind,
                 const filter *only, table_form form);

#endif
