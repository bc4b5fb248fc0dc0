/* What a bot does in the demo's game at each move. It acts only on the records that it observes. */
#ifndef BOT_DEMO_BEHAVIOUR_H
#define BOT_DEMO_BEHAVIOUR_H

#include "bot/behaviour.h"

/* A player explores, shoots at enemies, opens chests, and rests at a camp when it is hurt. */
void demo_player_move(as_player *self, const turn *now);
/* The host sends enemies in waves. Each chases a player who comes near. */
void demo_host_move(as_host *self, const turn *now);

#endif
