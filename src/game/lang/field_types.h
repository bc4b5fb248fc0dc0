/* The field types of game profiles: how each is read from a packet and written to one. */
#ifndef GAME_LANG_FIELD_TYPES_H
#define GAME_LANG_FIELD_TYPES_H

#include "base/buffer.h"
#include "base/suggest.h"
#include "wire/value.h"

/* The unread part of a packet. Reading past its end sets `failed`, which stays set. */
typedef struct bytes_in {
    const uint8_t *at, *end;
    bool failed;
} bytes_in;

typedef struct field_type {
    const struct field_type_row *row;
    bool big_endian;
} field_type;

/* False if there is no such type; `hint` then suggests the nearest. */
bool field_type_find(const char *name, field_type *out, suggestion *hint);
pt_kind field_type_kind(field_type type);
/* True for `text` and `bytes`, which read all the input that is left, so `size` can limit them. */
bool field_type_is_sized(field_type type);
bool field_type_is_hex(field_type type);

pt_value field_type_read(field_type type, bytes_in *in, text_space *space);
/* The value must be of the type's kind. False if it does not fit. */
bool field_type_write(field_type type, const pt_value *value, buffer *out);

/* Appends the bytes of hex digits, which may have spaces between pairs. */
bool hex_parse(const char *text, buffer *out);

#endif
