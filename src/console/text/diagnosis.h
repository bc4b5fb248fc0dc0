/* Detects lag that is caused by the machine running the session, not by one player's link. */
#ifndef CONSOLE_TEXT_DIAGNOSIS_H
#define CONSOLE_TEXT_DIAGNOSIS_H

#include "base/buffer.h"
#include "mirror/mirror.h"

/* Appends the evidence that this machine is the cause; nothing if there is none. */
void diagnose_host(buffer *out, const session_mirror *session);

#endif
