/* The ground of the demo's game: a rectangle of low hills around the origin, in which y is up. */
#ifndef COOP_TERRAIN_H
#define COOP_TERRAIN_H

#include "base/rng.h"
#include "coop/game.h"

enum { CAMP_REACH = 3, CHEST_REACH = 2, ARROW_RANGE = 14 };

/* The point on the ground at x and z, or the nearest one if that is outside. */
pt_value terrain_at(const coop_game *game, double x, double z);
/* The same, with x and z from -1 at one edge to 1 at the other. */
pt_value terrain_at_share(const coop_game *game, double x, double z);
pt_value terrain_random(const coop_game *game, rng *random);
/* These ignore the height. A negative step leads away from the goal. */
double terrain_distance(pt_value from, pt_value to);
pt_value terrain_step(const coop_game *game, pt_value from, pt_value goal, double step);

#endif
