/* Measures and fits text for a terminal. Every function also escapes it with text_append_safe(). */
#ifndef CONSOLE_TEXT_TEXT_WIDTH_H
#define CONSOLE_TEXT_TEXT_WIDTH_H

#include "base/buffer.h"

/* In columns. */
size_t text_width(const char *text);
/* Appends the text, and returns its width. If it is wider than `width`, which may be SIZE_MAX, it
 * is cut between characters, with an ellipsis. */
size_t text_append_cut(buffer *out, const char *text, size_t width);
/* The same, and padded to exactly `width`. */
void text_append_fitted(buffer *out, const char *text, size_t width, bool align_right);

#endif
