/* Keeps the server's address up to date when it is given by name, without ever waiting for DNS. */
#ifndef GATEWAY_RESOLVER_H
#define GATEWAY_RESOLVER_H

#include "net/dns.h"

typedef struct resolver {
    const char *text; /* HOST:PORT */
    bool is_named;
    ENetAddress listen;
    ENetAddress address; /* port 0 until resolved; a failed lookup leaves it unchanged */
    bool failing;
    pt_error error; /* set while `failing` */
    dns_lookup *lookup;
    uint64_t finished_ms;
} resolver;

/* False if `text` is invalid or is the gateway's own address; it waits briefly for the first lookup
 * to check that. `text` must outlive the resolver. Call resolver_close() even on failure. */
bool resolver_open(resolver *self, const char *text, const ENetAddress *listen, pt_error *error);
void resolver_close(resolver *self);
/* Call it every tick. While the server is down, it looks the name up more often and uses the first
 * result. Otherwise it keeps the current address for as long as the name resolves to it. */
void resolver_update(resolver *self, uint64_t now_ms, bool server_down);

#endif
