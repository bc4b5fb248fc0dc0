/* Lists and arranges the rows of traffic, for sorted_rows_build(). */
#ifndef CONSOLE_FILTER_TRAFFIC_ROWS_H
#define CONSOLE_FILTER_TRAFFIC_ROWS_H

#include "console/filter/sorted_rows.h"

/* Appends the ids of the rows that pass the filter, and returns the count before filtering. In a
 * tree, a field that passes brings its type with it, whether or not that is open. */
size_t traffic_rows_select(cell_source source, const filter *only, pt_id **ids, size_t *count);
/* After sorting: moves each field beneath its type, and what is not attributed to the end. */
void traffic_rows_arrange(sorted_rows *self);

#endif
