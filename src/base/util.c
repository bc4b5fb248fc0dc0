#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *array_grow(void *items, size_t count, size_t item_size)
{
    if ((count & (count - 1)) == 0) {
        size_t capacity = count ? count * 2 : 1;
        if (capacity > SIZE_MAX / item_size)
            return NULL;
        items = realloc(items, capacity * item_size);
    }
    if (items)
        memset((char *)items + count * item_size, 0, item_size);
    return items;
}

void error_set(pt_error *error, const char *format, ...)
{
    if (!error)
        return;
    pt_error formatted; /* an argument may point into `error` */
    va_list args;
    va_start(args, format);
    vsnprintf(formatted.text, sizeof formatted.text, format, args);
    va_end(args);
    *error = formatted;
}

void error_prefix(pt_error *error, const char *format, ...)
{
    if (!error)
        return;
    char prefix[sizeof error->text];
    va_list args;
    va_start(args, format);
    vsnprintf(prefix, sizeof prefix, format, args);
    va_end(args);
    error_set(error, "%s%s", prefix, error->text);
}
