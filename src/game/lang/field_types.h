/* The field types of the profile language: how each is read from a packet and written to one. */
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

typedef struct codec {
    const struct codec_row *row;
    bool big_endian;
} codec;

/* False if there is no such type; the known ones have then been offered to `hint`. */
bool codec_find(const char *name, codec *out, suggestion *hint);
pt_kind codec_kind(codec type);
/* `text` and `bytes` take all that they are given, so they can have a size. */
bool codec_is_sized(codec type);
bool codec_is_hex(codec type);

pt_value codec_read(codec type, bytes_in *in, text_space *space);
/* The value must be of the codec's kind. False if it does not fit. */
bool codec_write(codec type, const pt_value *value, buffer *out);

/* Appends the bytes of hex digits, which may have spaces between pairs. */
bool hex_parse(const char *text, buffer *out);

#endif
