/* The columns of the table of one record type: one for each field, or for each component of a
 * vector. In such a table a name needs no type, so `hp` is Enemy.hp. */
#ifndef CONSOLE_TABLE_TYPE_COLUMNS_H
#define CONSOLE_TABLE_TYPE_COLUMNS_H

#include "console/table/columns.h"
#include "console/table/record_columns.h"

/* NULL if the session has no such type. */
const record_type *record_type_named(const session_mirror *session, const char *name);
/* Unlike type_copy(), it accepts a kind of field from a later release. Call type_release(). */
record_type record_type_duplicate(const record_type *type);
/* Like column_find(), for a name in the table of the type called `type`. */
bool type_column_find(const char *type, const char *name, column *out, pt_error *error);
/* The shortest name that type_column_find() reads as this column. It points into the column. */
const char *type_column_name(const char *type, const column *of);
/* Like columns_parse(). A vector stands for its components, and `fields` for every field that the
 * list does not name. */
bool type_columns_parse(const record_type *type, const char *list, column **out, size_t *count,
                        pt_error *error);

#endif
