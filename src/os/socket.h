/* The system calls behind streams: TCP sockets, and a watcher that makes many descriptors one.
 * Nothing here waits or raises a signal. A descriptor of -1 is failure: see os_last_error(). */
#ifndef OS_SOCKET_H
#define OS_SOCKET_H

#include "net/endpoint.h"

enum { WATCH_READ = 1, WATCH_WRITE = 2, WATCH_BATCH = 256 };
/* For the admin port's 128 TCP connections, the session's files and lookups. */
enum { RESERVED_DESCRIPTORS = 160 };
enum { SOCKET_NOT_NOW = -1, SOCKET_FAILED = -2 };

/* It is readable whenever something that it watches is ready. */
int watcher_open(void);
bool watcher_add(int watcher, int descriptor, unsigned interest, void *tag);
void watcher_change(int watcher, int descriptor, unsigned interest, void *tag);
/* Stops watching it and closes it. Takes -1. */
void watcher_drop(int watcher, int descriptor);
/* The tags of those that are ready or have failed. Calls take turns when there are more. */
size_t watcher_ready(int watcher, void *tags[WATCH_BATCH]);

/* Fills in the port that it got. "::" takes IPv4 too. */
int socket_listen(endpoint *where);
/* A descriptor, SOCKET_NOT_NOW, or SOCKET_FAILED when descriptors or memory have run out. */
int socket_accept(int listener, endpoint *from);
/* Whether a descriptor that has just been made is one of those kept for files and consoles. */
bool socket_is_in_reserve(int descriptor);
/* How many descriptors the process may have besides those. */
size_t socket_limit(void);
int socket_connect(const endpoint *to);
/* These two give a count, SOCKET_NOT_NOW, or SOCKET_FAILED; the end of the stream is a failure. */
long socket_read(int descriptor, void *space, size_t capacity);
long socket_write(int descriptor, const void *data, size_t size);
/* Bytes that were written, and that the kernel has not yet put on the network. */
size_t socket_unsent(int descriptor);
/* The kernel's smoothed round trip and its mean deviation. False if it has none. */
bool socket_round_trip(int descriptor, double *rtt_ms, double *deviation_ms);
void socket_end_writing(int descriptor);
/* Takes -1. */
void socket_close(int descriptor);

#endif
