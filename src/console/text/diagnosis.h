/* Tells trouble at the host from trouble on one player's link. */
#ifndef CONSOLE_TEXT_DIAGNOSIS_H
#define CONSOLE_TEXT_DIAGNOSIS_H

#include "base/buffer.h"
#include "mirror/mirror.h"

/* Appends what shows that the trouble is at the host; nothing if nothing does. */
void diagnose_host(buffer *out, const session_mirror *session);

#endif
