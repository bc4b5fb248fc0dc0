/* The ground that bots and enemies share: places, distances, and finding one another. */
#include <math.h>

#include "bot/mind.h"

pt_value arena_anywhere(rng *random)
{
    double x = (2 * rng_unit(random) - 1) * ARENA_RADIUS;
    double z = (2 * rng_unit(random) - 1) * ARENA_RADIUS;
    return pt_vec3((float)x, 0, (float)z);
}

double arena_approach(pt_value *position, const pt_value *goal, double distance)
{
    float *at = position->as.vector;
    double dx = goal->as.vector[0] - at[0];
    double dz = goal->as.vector[2] - at[2];
    double gap = hypot(dx, dz);
    double share = gap > distance ? distance / gap : 1;
    at[0] += (float)(dx * share);
    at[2] += (float)(dz * share);
    return gap * (1 - share);
}

static bool is_standing(const pt_record *record)
{
    return record->type == GAME_PLAYER ? !record->values[PLAYER_DOWNED].as.flag
                                       : record->values[ENEMY_HP].as.integer > 0;
}

static const pt_record *search_from(const pt_player *player, int type, pt_id after)
{
    const pt_record *record = pt_player_next_record(player, after);
    while (record && (record->type != type || !is_standing(record)))
        record = pt_player_next_record(player, record->id);
    return record;
}

const pt_record *arena_next_standing(const pt_player *player, int type, pt_id after)
{
    const pt_record *found = search_from(player, type, after);
    return found || !after ? found : search_from(player, type, 0);
}

uint64_t arena_soon(const turn *now, uint32_t mean_ms)
{
    return now->now_ms + mean_ms / 2 + rng_below(now->random, mean_ms);
}
