/* Keeps ENet from walking a host's empty peer slots, as it does twice in every service call and
 * once in every flush. The host's peerCount is lowered to the slots in use, and is raised again
 * when someone asks to connect. */
#ifndef GATEWAY_SLOTS_H
#define GATEWAY_SLOTS_H

#include "link/host.h"

/* Takes the host's `intercept`; a later one must chain to it. */
void slots_manage(ENetHost *host);
/* Whatever sizes a table by peerCount must have done so before this is first called. */
void slots_hide_unused(ENetHost *host);
/* Call it before the host is destroyed. */
void slots_show_all(ENetHost *host);

#endif
