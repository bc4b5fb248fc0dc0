/* Remembers why a library refused a game's calls, so that each reason is reported once. */
#ifndef BASE_REFUSALS_H
#define BASE_REFUSALS_H

#include <stdarg.h>

#include "peertop/types.h"

enum { REFUSALS_KEPT = 256 };

/* A zeroed set is empty. */
typedef struct refusal_set {
    struct {
        unsigned check, wording; /* hashes of the function and format, and of the text */
    } seen[REFUSALS_KEPT];
    size_t count;
} refusal_set;

/* If this reason has not been seen, writes "FUNCTION was refused: REASON" to `line` and returns
 * true. Reasons that differ only in their numbers count as the same, and each `format` is reported
 * at most eight times. */
bool refusal_is_new(refusal_set *self, pt_error *line, const char *function, const char *format,
                    va_list arguments) PT_PRINTF(4, 0);

#endif
