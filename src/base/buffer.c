#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(buffer *out, size_t more)
{
    if (out->failed)
        return false;
    if (out->data && more < out->capacity - out->size)
        return true;
    size_t capacity = (out->size + more) * 2 + 32;
    char *data = more < SIZE_MAX / 8 ? realloc(out->data, capacity) : NULL;
    if (!data) {
        out->failed = true;
        return false;
    }
    out->data = data;
    out->capacity = capacity;
    return true;
}

void buffer_append(buffer *out, const void *data, size_t size)
{
    if (!reserve(out, size))
        return;
    if (size)
        memcpy(out->data + out->size, data, size);
    out->size += size;
    out->data[out->size] = '\0';
}

void buffer_puts(buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text));
}

void buffer_vprintf(buffer *out, const char *format, va_list args)
{
    char small[256];
    va_list again;
    va_copy(again, args);
    int size = vsnprintf(small, sizeof small, format, args);
    if (size < 0) {
        out->failed = true;
    } else if ((size_t)size < sizeof small) {
        buffer_append(out, small, (size_t)size);
    } else if (reserve(out, (size_t)size)) {
        vsnprintf(out->data + out->size, (size_t)size + 1, format, again);
        out->size += (size_t)size;
    }
    va_end(again);
}

void buffer_printf(buffer *out, const char *format, ...)
{
    BUFFER_PRINT_ARGUMENTS(out, format);
}

void buffer_separate(buffer *out, const char *separator)
{
    if (out->size)
        buffer_puts(out, separator);
}

void buffer_truncate(buffer *out, size_t size)
{
    if (size < out->size) {
        out->size = size;
        out->data[size] = '\0';
    }
}

const char *buffer_text(const buffer *out)
{
    return out->data ? out->data : "";
}

char *buffer_take(buffer *out)
{
    buffer_append(out, "", 0);
    char *text = out->failed ? NULL : out->data;
    if (text)
        out->data = NULL;
    buffer_free(out);
    return text;
}

void buffer_free(buffer *out)
{
    free(out->data);
    *out = (buffer){0};
}

char *text_format(const char *format, ...)
{
    buffer out = {0};
    BUFFER_PRINT_ARGUMENTS(&out, format);
    return buffer_take(&out);
}
