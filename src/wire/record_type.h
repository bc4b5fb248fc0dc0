/* Record types: checked, owned copies of what a game declares, and their form on the wire. */
#ifndef WIRE_RECORD_TYPE_H
#define WIRE_RECORD_TYPE_H

#include "peertop/codec.h"

enum { MAX_CHOICES_TEXT = 512 }; /* bytes in an enum's list of choices */

/* It owns all of its text. */
typedef struct record_type {
    char *name;
    pt_field *fields;
    size_t count;
} record_type;

/* On failure these leave nothing to release. */
bool field_copy(pt_field *out, const pt_field *field, pt_error *error);
bool type_copy(record_type *out, const char *name, const pt_field *fields, size_t count,
               pt_error *error);
void field_release(pt_field *field);
void type_release(record_type *type);

/* The field's position, or -1. */
int type_find_field(const record_type *type, const char *name);

/* A field is `[name, kind, choices]` and a type `[name, [field...]]`. */
void field_write(pt_writer *writer, const pt_field *field);
void type_write(pt_writer *writer, const record_type *type);
/* A kind from a later release becomes PT_NONE; each value's encoding then decides its kind. */
bool field_read(pt_reader *reader, pt_field *out);
bool type_read(pt_reader *reader, record_type *out);

#endif
