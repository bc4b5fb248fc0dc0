/* HOST:PORT addresses, as people write them and as ENet holds them. ENet is IPv4 only. */
#ifndef NET_ADDRESS_H
#define NET_ADDRESS_H

#include <enet/enet.h>

#include "peertop/types.h"

enum { ADDRESS_SIZE = 64, HOST_SIZE = 256 };

/* `digits` is the end of the address `text`, which the error quotes. */
bool address_read_port(const char *text, const char *digits, uint16_t *port, pt_error *error);
/* Checks the form only, and looks nothing up. */
bool address_split(const char *text, char host[HOST_SIZE], uint16_t *port, pt_error *error);
/* Whether address_resolve() would have to look it up. */
bool address_is_named(const char *text);
/* May wait for DNS when the host is a name. */
bool address_resolve(const char *text, ENetAddress *out, pt_error *error);
void address_format(const ENetAddress *address, char out[ADDRESS_SIZE]);
bool address_is_loopback(const ENetAddress *address);
bool address_equal(const ENetAddress *a, const ENetAddress *b);
/* Where this machine reaches a socket bound to `bound`: loopback if it is bound to everything. */
ENetAddress address_from_here(ENetAddress bound);

#endif
