/* The tables that the *_columns.c files define. Each ends with a row whose key is empty. */
#ifndef CONSOLE_TABLE_COLUMN_TABLES_H
#define CONSOLE_TABLE_COLUMN_TABLES_H

#include "console/table/column.h"

extern const column peer_columns[], record_columns[], event_columns[], join_columns[];
extern const column packet_columns[], ban_columns[], admin_columns[], session_columns[];

/* JSON keys that a filter can compare, but that are not shown as columns. */
extern const column peer_filter_keys[], event_filter_keys[], ban_filter_keys[], admin_filter_keys[];

/* Templates for dotted keys. column_find() fills in the key and title. */
extern const column owned_field_column;  /* Type.field, for a peer */
extern const column peer_detail_column;  /* detail.name */
extern const column record_field_column; /* Type.field or *.field */
extern const column event_detail_column; /* detail.name */

#endif
