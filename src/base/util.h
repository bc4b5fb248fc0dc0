/* The few helpers that every part needs: array sizes, growth and errors. */
#ifndef BASE_UTIL_H
#define BASE_UTIL_H

#include "peertop/types.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Returns `items` with room for item number `count`, which is zeroed; NULL if memory runs out, and
 * then `items` is untouched. It doubles at powers of two, so the array needs no capacity field. */
void *array_grow(void *items, size_t count, size_t item_size);

void error_set(pt_error *error, const char *format, ...) PT_PRINTF(2, 3);
/* Puts context in front of an error that is already set. */
void error_prefix(pt_error *error, const char *format, ...) PT_PRINTF(2, 3);

static inline bool failure(void)
{
    return false;
}

/* `return fail(error, ...)` sets the error and returns false. */
#define fail(...) (error_set(__VA_ARGS__), failure())
#define fail_in(...) (error_prefix(__VA_ARGS__), failure())
#define fail_memory(error) fail(error, "out of memory")
/* For an argument of a public function: false, with an error that names it, if it is NULL. */
#define check_not_null(pointer, error) ((pointer) || fail(error, "`%s` is NULL", #pointer))

#endif
