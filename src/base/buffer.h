/* A growable byte buffer that is always NUL-terminated. If memory runs out, `failed` is set and
 * later appends do nothing. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>

#include "peertop/types.h"

/* A zeroed buffer is empty. */
typedef struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} buffer;

void buffer_append(buffer *out, const void *data, size_t size);
void buffer_puts(buffer *out, const char *text);
void buffer_printf(buffer *out, const char *format, ...) PT_PRINTF(2, 3);
void buffer_vprintf(buffer *out, const char *format, va_list args) PT_PRINTF(2, 0);
/* Appends the formatted arguments of the enclosing function, whose last named parameter is
 * `format`. */
#define BUFFER_PRINT_ARGUMENTS(out, format)                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        buffer_vprintf(out, format, arguments);                                                    \
        va_end(arguments);                                                                         \
    } while (0)
/* Appends `separator` unless the buffer is empty. */
void buffer_separate(buffer *out, const char *separator);
/* Keeps the first `size` bytes, without freeing memory. */
void buffer_truncate(buffer *out, size_t size);
/* Returns "" for an empty buffer. */
const char *buffer_text(const buffer *out);
/* Returns the text for the caller to free, and empties the buffer. NULL if memory ran out. */
char *buffer_take(buffer *out);
void buffer_free(buffer *out);

/* Formats into a new string. Returns NULL if memory runs out. */
char *text_format(const char *format, ...) PT_PRINTF(1, 2);

#endif
