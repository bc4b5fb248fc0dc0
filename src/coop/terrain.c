#include "coop/terrain.h"

#include <math.h>

#include "base/util.h"

#define INLAND 0.9 /* random points keep off the edges */

enum { HALF_WIDTH = 56, HALF_DEPTH = 28, HILL_HEIGHT = 2 };

pt_value terrain_at(const coop_game *game, double x, double z)
{
    x = MAX(-HALF_WIDTH * game->spread, MIN(x, HALF_WIDTH * game->spread));
    z = MAX(-HALF_DEPTH * game->spread, MIN(z, HALF_DEPTH * game->spread));
    return pt_vec3((float)x, (float)(HILL_HEIGHT * (1 + sin(x / 9) * cos(z / 11))), (float)z);
}

pt_value terrain_at_share(const coop_game *game, double x, double z)
{
    return terrain_at(game, x * HALF_WIDTH * game->spread, z * HALF_DEPTH * game->spread);
}

pt_value terrain_random(const coop_game *game, rng *random)
{
    double x = INLAND * (2 * rng_unit(random) - 1);
    return terrain_at_share(game, x, INLAND * (2 * rng_unit(random) - 1));
}

double terrain_distance(pt_value from, pt_value to)
{
    double dx = to.as.vector[0] - from.as.vector[0], dz = to.as.vector[2] - from.as.vector[2];
    return sqrt(dx * dx + dz * dz);
}

pt_value terrain_step(const coop_game *game, pt_value from, pt_value goal, double step)
{
    double gap = terrain_distance(from, goal);
    double share = gap > 0 ? MIN(step / gap, 1) : 0;
    const float *at = from.as.vector, *to = goal.as.vector;
    return terrain_at(game, at[0] + (to[0] - at[0]) * share, at[2] + (to[2] - at[2]) * share);
}
