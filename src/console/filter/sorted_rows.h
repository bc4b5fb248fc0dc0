/* The rows of one table, filtered and sorted. */
#ifndef CONSOLE_FILTER_SORTED_ROWS_H
#define CONSOLE_FILTER_SORTED_ROWS_H

#include "console/filter/filter.h"

typedef struct sort_order {
    column by;
    bool descending;
} sort_order;

typedef struct sorted_row {
    pt_id id;
    const void *row; /* lasts until the model's revision changes */
    pt_value key;
} sorted_row;

/* Zeroed, it is empty. */
typedef struct sorted_rows {
    sorted_row *rows;
    size_t count;
    size_t total; /* before filtering */
    size_t capacity;
    pt_id *pending; /* records that are still to be considered */
    size_t pending_count;
    uint64_t journal_count; /* of the model, when it was built or mended */
} sorted_rows;

/* "rtt" is lowest first and "-rtt" highest first. */
bool sort_parse(row_kind kind, const char *text, sort_order *out, pt_error *error);

/* Unknown values sort last either way, and ties by id. `source` gives all but the row. */
void sorted_rows_build(sorted_rows *self, row_kind kind, cell_source source, const filter *only,
                       const sort_order *order);
/* Starts a listing of records that sorted_rows_mend() then builds, a few milliseconds' worth at a
 * time, until none is pending. */
void sorted_rows_begin(sorted_rows *self, const session_mirror *session);
/* Brings a listing of records up to date from the model's journal, at a cost that follows the
 * changes. All else must be as it was built. False, doing nothing, if the journal cannot tell. */
bool sorted_rows_mend(sorted_rows *self, cell_source source, const filter *only,
                      const sort_order *order);
/* The position of an id, or -1. */
ptrdiff_t sorted_rows_find(const sorted_rows *self, pt_id id);
void sorted_rows_free(sorted_rows *self);

#endif
