/* How the program's loops sleep. The libraries never wait, so they do not use this. */
#ifndef APP_WAIT_H
#define APP_WAIT_H

#include "peertop/types.h"

/* Sleeps until a socket is readable, a signal arrives or the time is up. Negative sockets are
 * ignored. On waking it calls steady_enet_clock(). */
void wait_for_sockets(const pt_socket *sockets, size_t count, uint64_t timeout_ms);

/* ENet times its peers by the wall clock, so a jump in that clock would disconnect them all. This
 * cancels any jump in ENet's clock, for the whole process. Call it before servicing a host. */
void steady_enet_clock(void);

#endif
