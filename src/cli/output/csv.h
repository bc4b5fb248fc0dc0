/* Prints rows as CSV (RFC 4180), with the same keys and values as their JSON. */
#ifndef CLI_OUTPUT_CSV_H
#define CLI_OUTPUT_CSV_H

#include <jansson.h>

#include "console/table/columns.h"

void csv_print_titles(row_kind kind, const session_mirror *session);
void csv_print_row(row_kind kind, const cell_source *at);
/* Prints `titles`, a comma-separated list of keys, and then a line for each object in `rows`. */
void csv_print_objects(const char *titles, const json_t *rows);

#endif
