/* A connection with both ends in this process, for a host's own player. It has no socket and loses
 * nothing. Messages are queued, without limit, until the other end is polled. */
#ifndef NET_INPROC_H
#define NET_INPROC_H

#include "net/transport.h"

/* Returns the dialling end, as udp_dial() does, and stores the other end's transport. Destroy both
 * transports, in either order. NULL if memory runs out. */
link_conn *inproc_pair(transport **listener);

#endif
