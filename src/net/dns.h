/* Finds a host name's address on a thread of its own, so that a slow DNS server holds nothing up.
 */
#ifndef NET_DNS_H
#define NET_DNS_H

#include "net/address.h"

typedef struct dns_lookup dns_lookup;

/* `text` is HOST:PORT, or tcp://HOST:PORT. NULL if there is no thread to be had. */
dns_lookup *dns_start(const char *text, pt_error *error);
/* The same for HOST:PORT. If the name has several addresses and `preferred` is one of them, that is
 * the result. Takes NULL. */
dns_lookup *dns_start_preferring(const char *text, const ENetAddress *preferred, pt_error *error);
bool dns_done(const dns_lookup *self);
/* Once it is done: HOST:PORT in numbers, or false and the reason. */
bool dns_result(const dns_lookup *self, char out[ADDRESS_SIZE], pt_error *error);
/* Never waits: a lookup that is still running cleans up after itself. Takes NULL. */
void dns_release(dns_lookup *self);

#endif
