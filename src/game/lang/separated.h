/* Text whose fields are split by a separator, such as "chat|Mika|hi": see `split by`. */
#ifndef GAME_LANG_SEPARATED_H
#define GAME_LANG_SEPARATED_H

#include "game/lang/field_types.h"

enum { MAX_SEPARATOR = 16 };

/* A single space stands for any run of blanks, so its pieces are never empty. */
typedef struct separator {
    char bytes[MAX_SEPARATOR];
    size_t size;
} separator;

bool separator_equal(const separator *a, const separator *b);
/* Whether a reader would take these bytes for one piece, and find the separator right after it. */
bool separator_allows(const separator *by, const char *bytes, size_t size);
bool separator_is_blanks(const separator *by);

/* Takes the next piece and the separator after it. If there is no piece, both fail. */
bytes_in separated_take(const separator *by, bytes_in *in);
/* Takes a piece, or one for each axis of a vector. `in` fails unless that is a value of `kind`. */
pt_value separated_read(const separator *by, pt_kind kind, bytes_in *in, text_space *space);
/* False if the value's text holds the separator. */
bool separated_write(const separator *by, const pt_value *value, buffer *out);

/* Reads a game's text as a number or a bool. Gives PT_NONE if it is not one of that kind. */
pt_value number_from_text(const char *text, pt_kind kind);

#endif
