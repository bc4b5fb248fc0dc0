/* The names and texts of the reasons for closing a connection, and of a node's states. */
#ifndef SESSION_COMMON_REASONS_H
#define SESSION_COMMON_REASONS_H

#include "peertop/session.h"

/* An unknown close code becomes PT_REASON_TRANSPORT_ERROR. */
pt_reason reason_from_code(uint64_t code);
/* The default text, for when the server gave none. */
const char *reason_meaning(pt_reason reason);
/* What an admin can do about it, or NULL. */
const char *reason_advice(pt_reason reason);

#endif
