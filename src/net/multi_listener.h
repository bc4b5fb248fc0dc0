/* Several listeners as one transport with one socket. A connection's `via` is still its own. */
#ifndef NET_MULTI_LISTENER_H
#define NET_MULTI_LISTENER_H

#include "net/transport.h"

enum { MULTI_LISTENER_MAX_PARTS = 3 };

/* Takes the parts, on failure too. It has the first one's address, and a single part is returned
 * as it is. While no part has a connection, a poll costs one system call. */
transport *multi_listener_create(transport *const *parts, size_t count, pt_error *error);
/* The part with that name, of a transport that is merged or not. NULL if there is none. */
const transport *multi_listener_find(const transport *whole, const char *name);

#endif
