/* Resolves an address on a background thread, so that a slow DNS server blocks no loop. */
#ifndef NET_DNS_H
#define NET_DNS_H

#include "net/address.h"

typedef struct dns_lookup dns_lookup;

/* `text` is tcp://HOST:PORT, or HOST:PORT for ENet. For the latter, `preferred_ip` is chosen if it
 * is one of the name's addresses; 0 prefers none. Returns NULL if the lookup cannot start. */
dns_lookup *dns_start(const char *text, uint32_t preferred_ip, pt_error *error);
bool dns_done(const dns_lookup *self);
/* Call it only once the lookup is done. */
bool dns_result(const dns_lookup *self, socket_address *out, pt_error *error);
/* Never waits: a lookup that is still running is freed when it ends. NULL is allowed. */
void dns_release(dns_lookup *self);

#endif
