/* Formats a record's field briefly, for a table or a panel. */
#ifndef CONSOLE_TEXT_FIELD_TEXT_H
#define CONSOLE_TEXT_FIELD_TEXT_H

#include "base/buffer.h"
#include "peertop/agent.h"

/* One decimal, or two significant digits below 1: 12.5, 0.25, 0.0012. Only zero is 0.0. */
void format_real_field(buffer *out, double real);
/* One decimal, so that a moving position keeps its width. If that would read as zero and is not,
 * one significant digit: 0.03. */
void format_component(buffer *out, double real);
/* `axis` picks a vector's component, and -1 takes the whole value. */
void format_field(buffer *out, const pt_value *value, const char *choices, int axis);

#endif
