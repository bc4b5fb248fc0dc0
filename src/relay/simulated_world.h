/* The world of `peertop relay --simulate`: the relay itself spawns, moves and damages enemies, and
 * changes room, so that there is something to watch with no host. */
#ifndef RELAY_SIMULATED_WORLD_H
#define RELAY_SIMULATED_WORLD_H

#include "base/rng.h"
#include "relay/rules.h"

enum { SIMULATED_ENEMIES = 8, SIMULATED_ROOM_MS = 30000 };

/* Zeroed, it is ready. */
typedef struct simulated_world {
    pt_id enemies[SIMULATED_ENEMIES];
    rng random;
    uint64_t room_began_ms, step_due_ms;
} simulated_world;

/* Call it every tick, after rules_update(). The schema must have an Enemy. */
void simulated_world_update(simulated_world *world, game_rules *rules);

#endif
