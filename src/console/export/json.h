/* Converts the mirror's rows to the JSON that scripts rely on. An unknown value is null. */
#ifndef CONSOLE_EXPORT_JSON_H
#define CONSOLE_EXPORT_JSON_H

#include <jansson.h>

#include "console/table/columns.h"

json_t *json_of_status(const session_mirror *session, bool hide_addresses);
json_t *json_of_row(row_kind kind, const cell_source *at);
json_t *json_of_field(const pt_field *field, const pt_value *value, bool hide_addresses);
json_t *json_of_observers(const session_mirror *session, const mirror_record *record);

/* One line of ASCII, which the caller frees. Releases the value. */
char *json_text(json_t *value);
/* The same, as an element of an array that has one on each line. */
void json_append_element(buffer *out, json_t *value, bool is_first);

#endif
