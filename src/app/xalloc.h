/* Allocation that aborts on failure. Only the program uses it: the libraries never exit. */
#ifndef APP_XALLOC_H
#define APP_XALLOC_H

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"

_Noreturn void out_of_memory(void);

static inline void *xcheck(void *allocated)
{
    if (!allocated)
        out_of_memory();
    return allocated;
}

/* For a call that returns false only if memory has run out. */
static inline void xcheck_ok(bool ok)
{
    if (!ok)
        out_of_memory();
}

#define xmalloc(size) xcheck(malloc(size))
#define xcalloc(count, size) xcheck(calloc(count, size))
#define xrealloc(memory, size) xcheck(realloc(memory, size))
#define xstrdup(text) xcheck(strdup(text))
#define xstrndup(text, size) xcheck(text_prefix(text, size))
#define xformat(...) xcheck(text_format(__VA_ARGS__))

/* Appends a zeroed item to an array that array_grow() manages, and evaluates to its address. */
#define PUSH(items, count)                                                                         \
    ((items) = xcheck(array_grow((items), (count), sizeof *(items))), &(items)[(count)++])

#endif
