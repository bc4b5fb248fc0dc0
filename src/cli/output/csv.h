/* Rows as CSV (RFC 4180), with the keys and values that their JSON has. */
#ifndef CLI_OUTPUT_CSV_H
#define CLI_OUTPUT_CSV_H

#include <jansson.h>

#include "console/table/columns.h"

void csv_print_titles(row_kind kind, const session_mirror *session);
void csv_print_row(row_kind kind, const cell_source *at);
/* The titles, then a line for each object of an array. `titles` are its keys, with commas. */
void csv_print_objects(const char *titles, const json_t *rows);

#endif
