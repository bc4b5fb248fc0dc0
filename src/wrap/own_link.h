/* peertop's own connection to the server, for a game profile that sends it commands. It is an
 * ordinary ENet client. What the server sends it is read by the follower, as for any player. */
#ifndef WRAP_OWN_LINK_H
#define WRAP_OWN_LINK_H

#include "wrap/state.h"

/* Connects, services or closes it, as the game profile requires. */
void own_link_update(wrap *self);
bool own_link_is(const wrap *self, const connection *opened);
bool own_link_has_channel(const wrap *self, uint8_t channel);
void own_link_send(wrap *self, const layout *message, const buffer *packet);
/* Its socket, or -1. */
pt_socket own_link_socket(const wrap *self);
void own_link_close(wrap *self);

#endif
