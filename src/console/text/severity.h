/* How serious an event is. The console derives it from the event, so that an older session and a
 * recording have it too. */
#ifndef CONSOLE_TEXT_SEVERITY_H
#define CONSOLE_TEXT_SEVERITY_H

#include "mirror/mirror.h"

/* In rising order, which filters and sorting use. */
typedef enum severity { SEVERITY_INFO, SEVERITY_GOOD, SEVERITY_WARNING, SEVERITY_ERROR } severity;

#define SEVERITY_NAMES "info,good,warning,error"

/* The one that the event's "severity" detail names; otherwise it follows from its kind. */
severity event_severity(const mirror_event *event);
const char *severity_name(severity level);
/* One column wide, and ASCII outside a UTF-8 locale. */
const char *severity_sign(severity level);

#endif
