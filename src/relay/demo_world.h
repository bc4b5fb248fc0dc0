/* The relay's part of the demo's game: camps, chests, arrows, and who observes what. */
#ifndef RELAY_DEMO_WORLD_H
#define RELAY_DEMO_WORLD_H

#include "base/rng.h"
#include "relay/rules.h"

enum { DEMO_MOST_ARROWS = 64 };

/* Zeroed, it is ready. */
typedef struct demo_world {
    rng random;
    bool has_camps;
    uint64_t room; /* the one whose chests were placed */
    uint64_t step_due_ms;
    pt_id arrows[DEMO_MOST_ARROWS];
    pt_id last_visited;
    double visits_due; /* a fraction is carried to the next step */
} demo_world;

/* Call it every tick, after rules_update(). The game must be the demo's. */
void demo_world_update(demo_world *world, game_rules *rules);
/* For GAME_SHOOT. Does nothing if the shooter is downed, or the target is no enemy in range. */
void demo_world_shoot(demo_world *world, game_rules *rules, pt_id peer, pt_id target);

#endif
