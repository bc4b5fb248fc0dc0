/* How the program's loops sleep. The libraries never wait, so they do not use this. */
#ifndef APP_WAIT_H
#define APP_WAIT_H

#include "peertop/types.h"

/* Sleeps until a socket is readable, a signal arrives or the time is up. Negative sockets are
 * passed over. On waking it calls steady_enet_clock(). */
void wait_for_sockets(const pt_socket *sockets, size_t count, uint64_t timeout_ms);

/* ENet times its peers by the wall clock, so a step in that clock would drop them all. This takes
 * any step back out of ENet's clock, for the whole process. Call it before servicing a host. */
void steady_enet_clock(void);
/* Raises the limit on open files as far as it may go, for a socket to each of many peers. */
void allow_many_sockets(void);

#endif
