/* Maps the shared memory, and finds which of the server's descriptors are UDP sockets. */
#ifndef SHIM_SOCKETS_H
#define SHIM_SOCKETS_H

#include "shim/shared.h"

enum { SHIM_NOT_FOLLOWED = -1 };

/* NULL if the process was not started by wrap. */
extern shim_memory *shim;
/* A private copy, so that damage to the memory cannot make a request look valid. */
extern uint64_t shim_key;

void shim_attach(void);
/* The descriptor's position in `shim->sockets`, or SHIM_NOT_FOLLOWED. The answer is cached for some
 * calls, because close() and dup() are not intercepted. */
int shim_socket_of(int descriptor);
/* The same, but never from the cache. */
int shim_socket_check(int descriptor);
void shim_socket_forget(int descriptor);

#endif
