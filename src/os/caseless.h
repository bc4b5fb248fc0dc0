/* Compares names without regard to case, with the C library alone, for the agent's sake. */
#ifndef BASE_CASELESS_H
#define BASE_CASELESS_H

#include <stdbool.h>

/* If `text` starts with `prefix` in any case, in any script, returns the rest of it; or NULL. */
const char *caseless_skip(const char *text, const char *prefix);

#endif
