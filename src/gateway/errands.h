/* A profile's commands and settings at work: sending their packets, and awaiting confirmation. */
#ifndef GATEWAY_ERRANDS_H
#define GATEWAY_ERRANDS_H

#include "gateway/world.h"

typedef struct errands errands;

/* Declares the profile's commands and settings to the agent, and those of `fallback` that it lacks.
 * Their steps run among the profile's names, so they must use none. */
errands *errands_open(world *state, const game *fallback, pt_error *error);
void errands_close(errands *self);
/* While a packet is decoded: notes which waiting commands a message would confirm. */
void errands_recognise(errands *self, const layout *message, unsigned from, decoder *read);
/* Once it is decoded: ends the commands whose confirmation stood. */
void errands_confirm(errands *self, const seat *source, const decoder *read);
/* Tells a banned player why, as the profile's kick would, and closes it whatever comes of that. */
void errands_turn_away(errands *self, seat *banned, const char *reason);
/* Ends those whose confirmation is overdue. */
void errands_expire(errands *self);
/* Sends the profile's first packet on the gateway's own link. */
bool errands_greet(errands *self, pt_error *error);

#endif
