/* The admin port: ENet and TCP at one address. */
#ifndef LINK_DUAL_H
#define LINK_DUAL_H

#include "link/transport.h"

/* `connections` is for each of the two. With port 0, it finds one that is free for both. */
transport *dual_listen(const char *address, size_t connections, pt_error *error);

#endif
