/* Combines several listeners into one transport. A connection's `via` is still its own listener. */
#ifndef NET_MULTI_LISTENER_H
#define NET_MULTI_LISTENER_H

#include "net/transport.h"

enum { MULTI_LISTENER_MAX_PARTS = 3 };

/* Takes ownership of the parts, even on failure. The result has the first part's address; a single
 * part is returned as it is. While no part has a connection, a poll costs one system call. */
transport *multi_listener_create(transport *const *parts, size_t count, pt_error *error);
/* Finds the part with that name, or NULL. `whole` may also be a single transport. */
const transport *multi_listener_find(const transport *whole, const char *name);

#endif
