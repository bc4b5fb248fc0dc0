/* A copy of a table's values, to be written as CSV or JSON. It shares no memory with the mirror, so
 * another thread may write it. */
#ifndef CONSOLE_EXPORT_EXPORT_TABLE_H
#define CONSOLE_EXPORT_EXPORT_TABLE_H

#include <jansson.h>

#include "console/filter/sorted_rows.h"
#include "os/file.h"

typedef enum export_format { EXPORT_CSV, EXPORT_JSON } export_format;

typedef struct export_table export_table;

/* Chooses by the extension, in any case. */
bool export_format_of(const char *path, export_format *out, pt_error *error);

/* A cell's value as it is exported. It may point into `scratch`. */
pt_value export_value(const column *of, const cell_source *at, buffer *scratch);

/* Copies these columns of the rows. `source.row` is ignored. */
export_table *export_table_copy(row_kind kind, const column *columns, size_t column_count,
                                const sorted_rows *rows, cell_source source);
/* Takes ownership of an array of objects that have the same keys. */
export_table *export_table_of_objects(json_t *objects);
/* Does nothing if `self` is NULL. */
void export_table_free(export_table *self);

size_t export_table_row_count(const export_table *self);
/* On failure, os_last_error() says why. */
bool export_table_write(const export_table *self, export_format format, os_file *file);

#endif
