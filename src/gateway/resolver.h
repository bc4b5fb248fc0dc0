/* Keeps the server's address up to date when it is given by name, without ever waiting for DNS. */
#ifndef GATEWAY_RESOLVER_H
#define GATEWAY_RESOLVER_H

#include "net/dns.h"

typedef struct resolver {
    const char *text; /* HOST:PORT */
    bool is_named;
    ENetAddress listen;
    ENetAddress address; /* its port is 0 until it is found. A failure leaves it as it is */
    bool failing;
    pt_error error; /* while it is failing */
    dns_lookup *running;
    uint64_t finished_ms;
} resolver;

/* False if `text` could never work, or is the gateway's own address. It gives the first lookup a
 * moment to tell that. `text` must outlive the resolver. Close it in any case. */
bool resolver_open(resolver *self, const char *text, const ENetAddress *listen, pt_error *error);
void resolver_close(resolver *self);
/* Call it every tick. While the server is down it asks more often, and takes the name's first
 * address; otherwise it keeps the present one for as long as the name has that. */
void resolver_update(resolver *self, uint64_t now_ms, bool server_down);

#endif
