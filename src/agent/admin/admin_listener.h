/* The admin port: ENet and TCP at one address. */
#ifndef AGENT_ADMIN_ADMIN_LISTENER_H
#define AGENT_ADMIN_ADMIN_LISTENER_H

#include "net/transport.h"

/* `connections` is for each of the two. With port 0, it finds one that is free for both. */
transport *admin_listen(const char *address, size_t connections, pt_error *error);

#endif
