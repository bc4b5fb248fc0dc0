/* What a bot has in mind, and the two parts that it plays. */
#ifndef BOT_TURN_H
#define BOT_TURN_H

#include "base/rng.h"
#include "coop/game.h"
#include "peertop/player.h"

/* Every bot is a fighter. */
typedef struct fighter_mind {
    pt_id record; /* its own Player */
    pt_value position, goal;
    double mp;
    pt_id enemy, friend; /* the last of each that it went for */
    uint64_t hit_due_ms, stray_due_ms;
} fighter_mind;

/* The bot in slot 0 also runs the world. */
typedef struct world_mind {
    size_t wanted;
    uint64_t room_ms;     /* 0 if a room lasts for ever */
    size_t held, ordered; /* enemies in its copy, and on their way */
    bool changing_room;
    uint64_t room_began_ms, strike_due_ms;
    pt_id last_moved, prey;
    pt_id *dead; /* waiting to be removed */
    size_t dead_count;
} world_mind;

/* One move of a bot. */
typedef struct turn {
    const coop_game *game;
    pt_player *player;
    rng *random;
    uint64_t now_ms;
    double seconds; /* between moves */
} turn;

void fighter_move(fighter_mind *mind, const turn *now);
void world_move(world_mind *mind, const turn *now);
void world_note_death(world_mind *mind, pt_id enemy);
/* Corrupts one field of the bot's copy of a record. False if that is not there yet. */
bool drift_corrupt(const turn *now, pt_id record);

/* arena.c */
pt_value arena_anywhere(rng *random);
/* Moves a position towards a goal. Returns the distance that is left. */
double arena_approach(pt_value *position, const pt_value *goal, double distance);
/* The next record of a type after `after`, going round, that is neither dead nor downed. */
const pt_record *arena_next_standing(const turn *now, coop_type type, pt_id after);
/* Asks for a write, unless the schema lacks the field. */
void arena_write(const turn *now, pt_id record, coop_field field, pt_value value);
/* A time from half to one and a half `mean_ms` away. */
uint64_t arena_soon(const turn *now, uint32_t mean_ms);

#endif
