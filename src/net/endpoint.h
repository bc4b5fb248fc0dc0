/* The address of a stream: [SCHEME://]HOST:PORT, where HOST may be an [IPv6] address. */
#ifndef NET_ENDPOINT_H
#define NET_ENDPOINT_H

#include <netinet/in.h>

#include "net/address.h"

typedef union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

bool endpoint_has_scheme(const char *text, const char *scheme);
/* What follows SCHEME://, or all of it. */
const char *endpoint_bare(const char *text);

/* These two check the form only. Any address: HOST:PORT, tcp://HOST:PORT or ws://HOST:PORT. */
bool endpoint_check(const char *text, pt_error *error);
/* Where a console can dial: HOST:PORT by ENet, or tcp://HOST:PORT. */
bool admin_address_check(const char *text, pt_error *error);

/* Whether endpoint_resolve() would have to look it up. */
bool endpoint_is_named(const char *text);
/* May wait for DNS. A name with addresses of both kinds gives IPv4, as it does for ENet. */
bool endpoint_resolve(const char *text, endpoint *out, pt_error *error);
/* An IPv4 address mapped into IPv6 is written as IPv4, so that one ban covers both. */
void endpoint_format(const endpoint *where, char out[ADDRESS_SIZE]);
bool endpoint_is_loopback(const endpoint *where);

#endif
