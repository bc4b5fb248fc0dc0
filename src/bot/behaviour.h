/* What a bot does in the co-op game at each move. */
#ifndef BOT_BEHAVIOUR_H
#define BOT_BEHAVIOUR_H

#include "base/rng.h"
#include "coop/game.h"
#include "peertop/player.h"

/* The bot's connection and the time, during one move. */
typedef struct turn {
    const coop_game *game;
    pt_player *player;
    rng *random;
    uint64_t now_ms;
    double seconds; /* between moves */
} turn;

typedef struct as_player {
    pt_id record; /* its own Player */
    pt_value position, goal;
    double mp;
    pt_id enemy, ally; /* the last of each that it hit */
    uint64_t hit_due_ms, ally_hit_due_ms;
    int task; /* these two are for the demo */
    uint64_t think_due_ms;
} as_player;

typedef struct as_host {
    size_t wanted, existing; /* enemies; `existing` counts those in its copy of the world */
    size_t requested;        /* enemies that are not there yet */
    uint64_t room_ms;        /* 0 if a room lasts for ever */
    bool changing_room;
    uint64_t room_began_ms, strike_due_ms, wave_due_ms;
    pt_id last_moved, target;
    pt_id *dead; /* waiting to be removed */
    size_t dead_count;
} as_host;

/* Every bot roams, hits enemies, and now and then hits another player. */
void as_player_move(as_player *self, const turn *now);
/* The bot in slot 0 also changes room, and spawns, moves and removes the enemies. */
void as_host_move(as_host *self, const turn *now);
/* The parts of those that the demo shares. The first sends the player's position and MP. The second
 * changes room and removes the dead, and returns false if the enemies must wait. */
void as_player_end_move(as_player *self, const turn *now);
bool as_host_begin_move(as_host *self, const turn *now);
/* For --drift-after: corrupts one field in the bot's copy of a record. False if it does not have
 * the record yet. */
bool inject_desync(const turn *now, pt_id record);

pt_value position_random(rng *random);
/* Requests a write, unless the schema lacks the field. */
void turn_write(const turn *now, pt_id record, coop_field field, pt_value value);
/* A random time, from half to one and a half times `mean_ms` from now. */
uint64_t turn_random_time(const turn *now, uint32_t mean_ms);

#endif
