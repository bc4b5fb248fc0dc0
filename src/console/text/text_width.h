/* Measuring and fitting text for a terminal. Everything here makes the text safe on the way. */
#ifndef CONSOLE_TEXT_TEXT_WIDTH_H
#define CONSOLE_TEXT_TEXT_WIDTH_H

#include "base/buffer.h"

/* True unless the locale is UTF-8. Call setlocale() first. */
bool text_ascii_only(void);

/* Appends text as it should be shown, and returns how many columns that takes. */
size_t text_append_printable(buffer *out, const char *text);
size_t text_width(const char *text);
/* The same, but cut between characters, with an ellipsis, if it is wider than `width`. */
size_t text_append_cut(buffer *out, const char *text, size_t width);
/* The same, and padded to exactly `width`. */
void text_append_fitted(buffer *out, const char *text, size_t width, bool align_right);

#endif
