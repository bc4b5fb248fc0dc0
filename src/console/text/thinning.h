/* Tells where a large session stored its rows less often than once a second. */
#ifndef CONSOLE_TEXT_THINNING_H
#define CONSOLE_TEXT_THINNING_H

#include "mirror/mirror.h"

/* Like "peers every 16 s, records every 3 s". NULL unless that moment thins one of `tables`. */
const char *thinning_rule(const session_mirror *moment, unsigned tables);

#endif
