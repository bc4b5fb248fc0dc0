/* Values, ids, figures and times as JSON. An unknown one becomes null. */
#ifndef WIRE_VALUE_JSON_H
#define WIRE_VALUE_JSON_H

#include <jansson.h>

#include "peertop/types.h"

/* How to write NaN and the infinities, which JSON has no numbers for. */
typedef enum non_finite { NON_FINITE_AS_NULL, NON_FINITE_AS_TEXT } non_finite;

json_t *value_json(const pt_value *value, const char *choices, non_finite style);
/* jansson's integers are signed, so a number above INT64_MAX becomes a string. */
json_t *natural_json(uint64_t natural);
json_t *id_json(pt_id id);
json_t *figure_json(double figure);
json_t *time_json(int64_t wall_ms);

#endif
