/* Small helpers for text that is about to be drawn. */
#ifndef TUI_WIDGETS_TEXT_H
#define TUI_WIDGETS_TEXT_H

#include "base/text.h"
#include "console/text/format.h"
#include "console/text/text_width.h"

/* Returned by value, so that `.text` can be an argument to printf() with nothing to free. */
typedef struct short_text {
    char text[384]; /* enough for any double in full */
} short_text;

/* Moves a buffer's text into a short_text, and frees the buffer. */
static inline short_text text_from(buffer *text)
{
    short_text result;
    text_copy(result.text, sizeof result.text, buffer_text(text));
    buffer_free(text);
    return result;
}

static inline short_text text_clock(int64_t time_ms)
{
    buffer text = {0};
    format_clock(&text, time_ms);
    return text_from(&text);
}

static inline short_text text_number(void (*format)(buffer *out, double value), double value)
{
    buffer text = {0};
    format(&text, value);
    return text_from(&text);
}

/* Returns `unicode` if the terminal uses UTF-8, and otherwise `ascii`. */
static inline const char *glyph(const char *unicode, const char *ascii)
{
    return text_ascii_only() ? ascii : unicode;
}

static inline int text_columns(const char *text)
{
    return (int)text_width(text);
}

#endif
