/* Applies the messages from a session to its mirror. Nothing in a message is trusted. */
#ifndef MIRROR_APPLY_H
#define MIRROR_APPLY_H

#include "mirror/mirror.h"

/* Ignores message types that it does not know. False if the message is malformed or exceeds a
 * limit; the mirror is still usable afterwards. */
bool mirror_apply(session_mirror *self, message *in, pt_error *error);

#endif
