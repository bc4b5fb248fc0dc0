/* Collects what would be drawn, as lines of plain text that are not cut at the screen's edge. */
#ifndef TUI_TERM_TEXT_CAPTURE_H
#define TUI_TERM_TEXT_CAPTURE_H

#include "base/buffer.h"

/* A zeroed one is empty. */
typedef struct text_capture {
    struct captured_text *pieces;
    size_t count;
} text_capture;

/* Escapes the text's control characters. */
void text_capture_put(text_capture *self, int x, int y, const char *text);
/* Appends the lines, with a newline between them, and empties the capture. */
void text_capture_finish(text_capture *self, buffer *out);

#endif
