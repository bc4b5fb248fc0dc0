/* A profile's commands and settings at work: sending their packets. */
#ifndef GATEWAY_COMMANDS_H
#define GATEWAY_COMMANDS_H

#include "gateway/confirmations.h"

typedef struct gateway_commands gateway_commands;

/* Declares the profile's commands and settings to the agent, and those of `fallback` that it lacks.
 * Their steps run among the profile's names, so they must use none. */
gateway_commands *gateway_commands_open(tracker *tracker, confirmations *waiting,
                                        const game_profile *fallback, pt_error *error);
void gateway_commands_close(gateway_commands *self);
/* Tells a banned player why, as the profile's kick would, and closes it whatever comes of that. */
void gateway_commands_refuse_banned(gateway_commands *self, tracked_peer *banned,
                                    const char *reason);
/* Sends the profile's first packet on the gateway's own link. */
bool gateway_commands_send_hello(gateway_commands *self, pt_error *error);

#endif
