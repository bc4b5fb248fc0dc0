/* Small helpers for text that is about to be drawn. */
#ifndef TUI_WIDGETS_TEXT_H
#define TUI_WIDGETS_TEXT_H

#include "base/text.h"
#include "console/text/format.h"
#include "console/text/text_width.h"
#include "os/locale.h"

/* Returned by value, so that `.text` can be an argument to printf() with nothing to free. */
typedef struct fixed_text {
    char text[4 * PT_MAX_TEXT + 64]; /* enough for a peer's name, escaped, and its id */
} fixed_text;

/* Moves a buffer's text into a fixed_text, and frees the buffer. */
static inline fixed_text text_from(buffer *text)
{
    fixed_text result;
    text_copy(result.text, sizeof result.text, buffer_text(text));
    buffer_free(text);
    return result;
}

PT_PRINTF(1, 2) static inline fixed_text text_printf(const char *format, ...)
{
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    return text_from(&text);
}

static inline fixed_text text_clock(int64_t time_ms)
{
    buffer text = {0};
    format_clock(&text, time_ms);
    return text_from(&text);
}

static inline fixed_text text_number(void (*format)(buffer *out, double value), double value)
{
    buffer text = {0};
    format(&text, value);
    return text_from(&text);
}

/* Returns `unicode` if the terminal uses UTF-8, and otherwise `ascii`. */
static inline const char *glyph(const char *unicode, const char *ascii)
{
    return os_locale_is_utf8() ? unicode : ascii;
}

static inline int text_columns(const char *text)
{
    return (int)text_width(text);
}

#endif
