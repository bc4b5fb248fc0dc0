/* Prints the values of some columns over time, a row as soon as it is known. */
#ifndef CLI_OUTPUT_SERIES_ROWS_H
#define CLI_OUTPUT_SERIES_ROWS_H

#include "base/words.h"
#include "cli/output/print_table.h"

/* Set the first four members, and zero the rest. */
typedef struct series_rows {
    const words *names; /* as the user typed them */
    const column *columns;
    table_form form;
    bool only_changes;

    size_t count;   /* of the rows printed */
    json_t *values; /* of the last one */
} series_rows;

void series_rows_print(series_rows *self, int64_t time_ms, const cell_source *at);
/* Ends the output, unless there was none. */
void series_rows_finish(series_rows *self);

#endif
