/* Measures and fits text for a terminal. Every function also escapes it with text_append_safe(). */
#ifndef CONSOLE_TEXT_TEXT_WIDTH_H
#define CONSOLE_TEXT_TEXT_WIDTH_H

#include "base/buffer.h"

/* Appends the escaped text, and returns its width in columns. */
size_t text_append_printable(buffer *out, const char *text);
size_t text_width(const char *text);
/* The same, but cut between characters, with an ellipsis, if it is wider than `width`. */
size_t text_append_cut(buffer *out, const char *text, size_t width);
/* The same, and padded to exactly `width`. */
void text_append_fitted(buffer *out, const char *text, size_t width, bool align_right);

#endif
