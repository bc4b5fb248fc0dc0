/* A vector's components as columns. A field's key may end in one, and then needs no type:
 * "Enemy.position.x" or "position.x". */
#ifndef CONSOLE_TABLE_RECORD_COLUMNS_H
#define CONSOLE_TABLE_RECORD_COLUMNS_H

#include "console/table/column.h"

#define COLUMN_AXES "xyzw"

/* Which component of its field a column names, or -1 for the whole field. */
int column_axis_of(const column *self, const record_type *type);
bool column_names_axis(const char *text);
/* One component of a vector. With an `axis` of -1, or any other value, the value itself. */
pt_value column_component(pt_value value, int axis);

#endif
