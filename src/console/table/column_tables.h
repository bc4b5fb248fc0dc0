/* The fixed columns of each kind of row, and the ones made from a field's name. */
#ifndef CONSOLE_TABLE_COLUMN_TABLES_H
#define CONSOLE_TABLE_COLUMN_TABLES_H

#include "console/table/columns.h"

extern const column peer_columns[];
extern const column record_columns[];
extern const column event_columns[];
extern const column join_columns[];
extern const column ban_columns[];
extern const column admin_columns[];
extern const column packet_columns[];
extern const column session_columns[];

/* Templates, given their key and title by column_find(). */
extern const column owned_field_column;  /* Type.field, for a peer */
extern const column peer_detail_column;  /* detail.name */
extern const column record_field_column; /* Type.field or *.field */
extern const column event_detail_column; /* detail.name */

/* Defines a column's `value` function from an expression, which can use `at`. */
#define VALUE(name, expression)                                                                    \
    static pt_value name(const column *self, const cell_source *at)                                \
    {                                                                                              \
        (void)self;                                                                                \
        return expression;                                                                         \
    }

/* A measurement, which is negative if unknown. */
static inline pt_value column_figure(double measured)
{
    return measured < 0 ? pt_none() : pt_float(measured);
}

/* The position in a record of the field that a Type.field or *.field key names, or -1. */
int column_field_in(const column *self, const mirror_record *record);
/* A field or detail as a column gives it: an address is hidden with the others. */
pt_value column_shown(const char *name, const pt_value *value, const cell_source *at);

#endif
