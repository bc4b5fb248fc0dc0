/* Checks that an ENet's structs are laid out as peertop was compiled to expect. We read a host and
 * its peers directly, so any other layout would give us the wrong bytes. */
#ifndef NET_ENET_ENET_LAYOUT_H
#define NET_ENET_ENET_LAYOUT_H

#include <enet/enet.h>

#include "peertop/types.h"

/* Checks a host that the game made. The error says what to do instead. */
bool layout_check_host(const ENetHost *host, pt_error *error);
/* The same for the ENet that our own calls reach, which is the game's if the game exports one. */
bool layout_check_linked(pt_error *error);

#endif
