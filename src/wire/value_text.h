/* Formats values for people, and parses the values that they type. */
#ifndef WIRE_VALUE_TEXT_H
#define WIRE_VALUE_TEXT_H

#include "base/buffer.h"
#include "peertop/types.h"

/* `choices` names the values of an enum and may be NULL. The text is not escaped. Floats get
 * `decimals` places, or with VALUE_EXACT as many digits as it takes to tell them apart. */
enum { VALUE_EXACT = -1 };
void value_format(buffer *out, const pt_value *value, const char *choices, int decimals);
/* A PT_TEXT result points into `text`. The error says what the field accepts. */
bool value_parse(const pt_field *field, const char *text, pt_value *out, pt_error *error);

#endif
