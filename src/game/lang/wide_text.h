/* Converts between UTF-8 and the UTF-16 or UTF-32 of a game's packets. */
#ifndef GAME_LANG_WIDE_TEXT_H
#define GAME_LANG_WIDE_TEXT_H

#include "base/buffer.h"
#include "wire/value.h"

typedef struct wide_encoding {
    size_t unit; /* 2 or 4 bytes */
    bool big_endian;
} wide_encoding;

/* The bytes before the first zero unit, or all of them if there is none. */
size_t wide_text_size(wide_encoding how, const uint8_t *bytes, size_t size);
/* Whatever is not a character becomes U+FFFD. Text that does not fit is cut between characters. */
void wide_text_read(wide_encoding how, const uint8_t *bytes, size_t size, text_space *out);
/* False unless `text` is valid UTF-8. */
bool wide_text_write(wide_encoding how, const char *text, buffer *out);

#endif
