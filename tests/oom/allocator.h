/* Makes one allocation fail in each run of a scenario, until every allocation has failed once. */
#ifndef TESTS_OOM_ALLOCATOR_H
#define TESTS_OOM_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/* Call it once, before the runs are forked. They share the list of what has failed already. */
void allocator_install(void);
size_t allocator_failure_count(void);

/* From now on, the first allocation that has failed in no earlier run fails. Allocations are told
 * apart by their callers, so the order in which threads and sockets happen to act does not matter.
 */
void allocator_arm(void);
/* While this is on, nothing fails on this thread or on those that it starts. The console and the
 * test's own ENet hosts are not under test. */
void allocator_exempt(bool exempt);

#endif
