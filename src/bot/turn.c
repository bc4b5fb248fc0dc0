#include "bot/turn.h"

#include <math.h>

pt_value position_random(rng *random)
{
    double x = (2 * rng_unit(random) - 1) * ARENA_RADIUS;
    double z = (2 * rng_unit(random) - 1) * ARENA_RADIUS;
    return pt_vec3((float)x, 0, (float)z);
}

double position_approach(pt_value *position, const pt_value *goal, double distance)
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

static const pt_record *search_from(const turn *now, coop_type type, pt_id after)
{
    const pt_record *record = pt_player_next_record(now->player, after);
    while (record && !coop_is_standing(now->game, record, type))
        record = pt_player_next_record(now->player, record->id);
    return record;
}

const pt_record *turn_next_standing(const turn *now, coop_type type, pt_id after)
{
    const pt_record *found = search_from(now, type, after);
    return found || !after ? found : search_from(now, type, 0);
}

void turn_write(const turn *now, pt_id record, coop_field field, pt_value value)
{
    if (now->game->fields[field] >= 0)
        pt_player_write(now->player, record, (size_t)now->game->fields[field], value);
}

uint64_t turn_random_time(const turn *now, uint32_t mean_ms)
{
    return now->now_ms + mean_ms / 2 + rng_below(now->random, mean_ms);
}
