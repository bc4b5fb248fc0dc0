/* A network in memory, on the test's clock, whose loss, delay and reordering follow from a seed.
 * Latest state is lost, repeated and overtaken; a lost reliable message is only later. */
#ifndef TESTS_SUPPORT_MEMORY_NET_H
#define TESTS_SUPPORT_MEMORY_NET_H

#include "net/transport.h"

typedef struct memory_net memory_net;

memory_net *memory_net_create(uint64_t seed);
/* Destroy its transports first. */
void memory_net_destroy(memory_net *net);
/* A network has one listener, which every dial reaches. link_impair() on either end of a
 * connection sets the trouble in both directions; with 100% loss, nothing more gets through. */
transport *memory_listen(memory_net *net);
link_conn *memory_dial(memory_net *net);
/* Whether later dials seem to come from another machine. At first they are on loopback. */
void memory_net_set_remote(memory_net *net, bool remote);
/* Later dials come from another machine, at this HOST:PORT. */
void memory_net_set_address(memory_net *net, const char *address);
/* The time of the latest poll. */
uint64_t memory_net_now_ms(const memory_net *net);

/* Over every connection so far. */
size_t memory_net_bytes_sent(const memory_net *net);
size_t memory_net_worst_backlog(const memory_net *net);

#endif
