/* A player's side of a freeze: it tells the game, and stops the clock that paces it. */
#ifndef SESSION_PLAYER_FREEZE_H
#define SESSION_PLAYER_FREEZE_H

#include "session/player/state.h"

void player_freeze_receive(pt_player *player, message *in);

#endif
