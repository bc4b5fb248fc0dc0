/* Runs a game profile's commands and settings, by building and sending their packets. */
#ifndef GATEWAY_COMMANDS_H
#define GATEWAY_COMMANDS_H

#include "gateway/confirmations.h"

typedef struct gateway_commands gateway_commands;

/* Declares the game profile's commands and settings to the agent, and those of `fallback` that it
 * lacks. The fallback's steps must use no names: symbols differ between game profiles. */
gateway_commands *gateway_commands_open(tracker *tracker, confirmations *pending,
                                        const game_profile *fallback, pt_error *error);
void gateway_commands_close(gateway_commands *self);
/* Sends a banned player the reason, as `kick` would, and disconnects it even if that fails. */
void gateway_commands_refuse_banned(gateway_commands *self, tracked_peer *banned,
                                    const char *reason);
/* Sends the `own_hello` packet, if there is one, on the gateway's own connection. */
bool gateway_commands_send_hello(gateway_commands *self, pt_error *error);

#endif
