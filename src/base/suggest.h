/* Finds the known name nearest to a mistyped one, for "did you mean". */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "peertop/types.h"

/* Start with `suggestion hint = {.typed = word}`, and call suggest() with each known name. */
typedef struct suggestion {
    const char *typed;
    size_t distance;
    char text[PT_MAX_NAME + 32]; /* `; did you mean "x"?`, or "" if no name is close */
} suggestion;

void suggest(suggestion *hint, const char *known);
/* Calls suggest() with each item of a comma-separated list. */
void suggest_list(suggestion *hint, const char *list);

#endif
