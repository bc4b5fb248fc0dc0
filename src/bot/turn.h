/* What a bot's behaviours share during one move: its connection, the time, and helpers. */
#ifndef BOT_TURN_H
#define BOT_TURN_H

#include "base/rng.h"
#include "coop/game.h"
#include "peertop/player.h"

typedef struct turn {
    const coop_game *game;
    pt_player *player;
    rng *random;
    uint64_t now_ms;
    double seconds; /* between moves */
} turn;

pt_value position_random(rng *random);
/* Moves a position towards a goal. Returns the distance that is left. */
double position_approach(pt_value *position, const pt_value *goal, double distance);
/* The next record of a type after `after`, wrapping around, that is neither dead nor downed. */
const pt_record *turn_next_standing(const turn *now, coop_type type, pt_id after);
/* Requests a write, unless the schema lacks the field. */
void turn_write(const turn *now, pt_id record, coop_field field, pt_value value);
/* A random time, from half to one and a half times `mean_ms` from now. */
uint64_t turn_random_time(const turn *now, uint32_t mean_ms);

#endif
