/* A profile's commands and settings at work: sending their packets. */
#ifndef GATEWAY_COMMANDS_H
#define GATEWAY_COMMANDS_H

#include "gateway/confirmations.h"

typedef struct errands errands;

/* Declares the profile's commands and settings to the agent, and those of `fallback` that it lacks.
 * Their steps run among the profile's names, so they must use none. */
errands *errands_open(world *state, confirmations *waiting, const game *fallback, pt_error *error);
void errands_close(errands *self);
/* Tells a banned player why, as the profile's kick would, and closes it whatever comes of that. */
void errands_turn_away(errands *self, seat *banned, const char *reason);
/* Sends the profile's first packet on the gateway's own link. */
bool errands_greet(errands *self, pt_error *error);

#endif
