/* Sends a game profile's packets: to players through the server's own ENet, and to the server over
 * peertop's own connection. */
#ifndef WRAP_SENDING_H
#define WRAP_SENDING_H

#include "wrap/state.h"

game_sender sending_through(wrap *self);
/* Answers the commands whose packets the server's ENet has taken, or has not taken in time. */
void sending_update(wrap *self);
void sending_close(wrap *self);

#endif
