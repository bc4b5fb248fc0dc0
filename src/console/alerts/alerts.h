/* The profile's alerts at work: a condition that holds for a time marks its row, adds an event, and
 * can ring the bell or run a program. */
#ifndef CONSOLE_ALERTS_ALERTS_H
#define CONSOLE_ALERTS_ALERTS_H

#include "console/client/target.h"
#include "mirror/mirror.h"

typedef struct alerts alerts;

/* The target, and its profile, must outlive it. */
alerts *alerts_create(const target *where);
/* Programs that are still running are left to finish. */
void alerts_destroy(alerts *self);
/* Call it often. Old data proves nothing, so time counts only while `live`. True if the bell should
 * ring. */
bool alerts_update(alerts *self, session_mirror *mirror, bool live, uint64_t now_ms);
/* How many alerts are firing, counting each once for every row. */
size_t alerts_firing(const alerts *self);
/* While hushed, they ring no bell and run no program. */
void alerts_hush(alerts *self, bool hushed);

#endif
