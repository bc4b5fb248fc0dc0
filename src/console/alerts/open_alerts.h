/* The alerts that are open in a mirror, found from its marked rows and its events, so that a past
 * moment and a recording have them too. */
#ifndef CONSOLE_ALERTS_OPEN_ALERTS_H
#define CONSOLE_ALERTS_OPEN_ALERTS_H

#include "console/profile/profile.h"
#include "mirror/mirror.h"

enum { OPEN_ALERTS_LISTED = 16 };

typedef struct open_alert {
    const mirror_peer *peer; /* one of these two is the marked row */
    const mirror_record *record;
} open_alert;

typedef struct open_alerts {
    open_alert first[OPEN_ALERTS_LISTED]; /* peers come before records */
    size_t count;                         /* of marked rows, listed or not */
} open_alerts;

/* Without `with_records` it looks only at the peers, which is quicker. */
void open_alerts_find(const session_mirror *session, bool with_records, open_alerts *out);
/* Appends the row's name as an alert's event has it: "Mika", "Enemy 31". */
void open_alert_subject(const session_mirror *session, open_alert row, buffer *out);
/* The row's latest alert event, leaving out those of the profile's alerts that no longer match it.
 * NULL if there is none, as when many fired at once. */
const mirror_event *open_alert_event(const session_mirror *session, const profile *settings,
                                     open_alert row);

#endif
