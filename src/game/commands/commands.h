/* Runs a game profile's commands and settings, by building and sending their packets. */
#ifndef GAME_COMMANDS_COMMANDS_H
#define GAME_COMMANDS_COMMANDS_H

#include "game/commands/confirmations.h"
#include "game/commands/sender.h"

typedef struct game_commands game_commands;

typedef struct game_commands_config {
    tracker *tracker;
    confirmations *pending;
    /* Supplies the commands that the tracker's game profile lacks. Its steps must use no names,
     * because symbols differ between game profiles. */
    const game_profile *fallback;
    game_sender sender;
    const char *watch_only; /* if set, every command is unavailable for this reason */
} game_commands_config;

/* Declares the commands and settings to the agent. */
game_commands *game_commands_open(const game_commands_config *config, pt_error *error);
/* Replaces the declarations with those of `fresh`, which the tracker must take next. If the agent
 * refuses one, the old ones are declared again. Either way the settings lose their values. */
bool game_commands_switch(game_commands *self, const game_profile *fresh, pt_error *error);
void game_commands_close(game_commands *self);
/* Sends a banned player the reason, as `kick` would, and disconnects it even if that fails. */
void game_commands_refuse_banned(game_commands *self, tracked_peer *banned, const char *reason);
/* The code that `kick` would disconnect this peer with; 0 if it does not disconnect. */
uint32_t game_commands_kick_code(game_commands *self, tracked_peer *peer);
/* Sends the `own_hello` packet, if there is one, on the tracker's own connection. */
void game_commands_send_hello(game_commands *self);

#endif
