/* Prefetches memory that will soon be read, so that cache misses overlap. */
#ifndef SESSION_COMMON_PREFETCH_H
#define SESSION_COMMON_PREFETCH_H

#include <stddef.h>
#include <stdint.h>

#include "peertop/types.h"

enum { CACHE_LINE = 64 };

/* It reads nothing, so `size` may be a guess that runs past the end. */
static inline void prefetch(const void *start, size_t size)
{
    uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t at = (uintptr_t)start & ~(uintptr_t)(CACHE_LINE - 1); at < end; at += CACHE_LINE)
        __builtin_prefetch((const void *)at); // NOLINT(performance-no-int-to-ptr)
}

#endif
