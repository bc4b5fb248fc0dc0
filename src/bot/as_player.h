/* What every bot does: it roams, hits enemies, and now and then hits another player. */
#ifndef BOT_AS_PLAYER_H
#define BOT_AS_PLAYER_H

#include "bot/turn.h"

typedef struct as_player {
    pt_id record; /* its own Player */
    pt_value position, goal;
    double mp;
    pt_id enemy, ally; /* the last of each that it hit */
    uint64_t hit_due_ms, ally_hit_due_ms;
} as_player;

void as_player_move(as_player *self, const turn *now);

#endif
