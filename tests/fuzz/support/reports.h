/* Fuzzes desync reports: a file, as the session reads it and a console shows it; the messages that
 * carry one; and a divergence's event. */
#ifndef TESTS_FUZZ_SUPPORT_REPORTS_H
#define TESTS_FUZZ_SUPPORT_REPORTS_H

#include "fuzz/support/harness.h"

void reports_prepare(void);
/* Returns false if the input's first byte is not one of those that choose a report. */
bool reports_try(bytes input);

#endif
