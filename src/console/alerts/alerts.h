/* Evaluates the profile's alerts. When a condition has held for long enough, the row is marked and
 * an event is added; the alert can also ring the bell or run a program. */
#ifndef CONSOLE_ALERTS_ALERTS_H
#define CONSOLE_ALERTS_ALERTS_H

#include "console/client/target.h"
#include "mirror/mirror.h"

typedef struct alerts alerts;

/* The target, and its profile, must outlive it. */
alerts *alerts_create(const target *where);
/* Follows the target's profile after it has changed; the old one must still be valid. An alert
 * whose section is unchanged keeps its rows, so it does not fire again. */
void alerts_reload(alerts *self);
/* Programs that are still running are left to finish. */
void alerts_destroy(alerts *self);
/* Call this often. A condition's time counts only while `live`. Returns true if the bell should
 * ring. */
bool alerts_update(alerts *self, session_mirror *mirror, bool live, uint64_t now_ms);
/* The number of (alert, row) pairs that are firing. */
size_t alerts_firing(const alerts *self);
/* While muted, alerts ring no bell and run no program. */
void alerts_mute(alerts *self, bool muted);

#endif
