/* Remembers why a library refused a game's calls, so that each reason is reported once. */
#ifndef BASE_REFUSALS_H
#define BASE_REFUSALS_H

#include <stdarg.h>

#include "peertop/types.h"

enum { REFUSALS_KEPT = 256 };

/* Zeroed, it is empty. */
typedef struct refusal_set {
    struct {
        unsigned check, wording; /* hashes */
    } seen[REFUSALS_KEPT];
    size_t count;
} refusal_set;

/* Writes "FUNCTION was refused: REASON" to `line`, and says whether that is news. Reasons that
 * differ only in their numbers are one reason, and one `format` is news at most eight times. */
bool refusal_is_new(refusal_set *self, pt_error *line, const char *function, const char *format,
                    va_list arguments) PT_PRINTF(4, 0);

#endif
