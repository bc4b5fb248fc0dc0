/* Compares, converts, stores and encodes values. */
#ifndef WIRE_VALUE_H
#define WIRE_VALUE_H

#include "peertop/codec.h"
#include "wire/value_text.h"

/* In the order of pt_kind. */
#define KIND_NAMES "none,bool,int,uint,float,text,enum,vec2,vec3,vec4"

/* The most bytes that one value takes on the wire. */
enum { VALUE_MAX_ENCODED = PT_MAX_TEXT + 3 };

/* Room for the text of a value that was read. */
typedef struct text_space {
    char text[PT_MAX_TEXT + 1];
} text_space;

/* How many floats a kind has; 0 unless it is a vector. */
size_t kind_axes(pt_kind kind);

/* Compares exactly: 0.0 is not -0.0, and NaN equals NaN. */
bool value_equal(const pt_value *a, const pt_value *b);
/* Converts a number to another kind. False if it does not fit. PT_NONE is left as it is. */
bool value_convert(pt_value *value, pt_kind kind);
/* False unless the value is a bool, an enum or a number. */
bool value_number(const pt_value *value, double *out);

/* A stored value owns its text. Storing sets `*changed`, which may be NULL, if the value differs;
 * false means that memory ran out. */
bool value_store(pt_value *stored, const pt_value *value, bool *changed);
void value_release(pt_value *stored);
void values_release(pt_value *stored, size_t count);

void value_write(pt_writer *writer, const pt_value *value);
/* Reads a value of the given kind, or null. With PT_NONE, the encoding decides the kind. */
pt_value value_read(pt_reader *reader, pt_kind kind, text_space *space);

#endif
