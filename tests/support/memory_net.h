/* An in-memory network on the test's clock, with seeded loss, delay and reordering. Unreliable
 * messages are dropped, duplicated and reordered; reliable ones are only delayed. */
#ifndef TESTS_SUPPORT_MEMORY_NET_H
#define TESTS_SUPPORT_MEMORY_NET_H

#include "net/transport.h"

typedef struct memory_net memory_net;

memory_net *memory_net_create(uint64_t seed);
/* Destroy its transports first. */
void memory_net_destroy(memory_net *net);
/* A network has one listener, which every connection reaches. link_simulate() on either end of a
 * connection applies in both directions; with 100% loss, nothing more gets through. */
transport *memory_listen(memory_net *net);
link_conn *memory_dial(memory_net *net);
/* Whether later connections appear to come from another machine. The default is loopback. */
void memory_net_set_remote(memory_net *net, bool remote);
/* Makes later connections appear to come from this remote HOST:PORT. */
void memory_net_set_address(memory_net *net, const char *address);
/* The time of the latest poll. */
uint64_t memory_net_now_ms(const memory_net *net);

/* The total and the maximum over all connections so far. */
size_t memory_net_bytes_sent(const memory_net *net);
size_t memory_net_worst_backlog(const memory_net *net);

#endif
