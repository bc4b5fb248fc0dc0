#include "relay/simulated_world.h"

#include <math.h>

enum { STEP_MS = 50, LAP_MS = 20000, STEPS_PER_HIT = 40 };

/* Each enemy circles the middle at a distance of its own. */
static pt_value position_of(size_t index, uint64_t now_ms)
{
    double share = (double)(index + 1) / SIMULATED_ENEMIES;
    double angle = 2 * M_PI * (share + (double)(now_ms % LAP_MS) / LAP_MS);
    double radius = ARENA_RADIUS * share;
    return pt_vec3((float)(radius * cos(angle)), 0, (float)(radius * sin(angle)));
}

static pt_id spawn(game_rules *rules, pt_value position)
{
    pt_value values[PT_MAX_FIELDS];
    coop_init_record(rules->game, GAME_ENEMY, values);
    coop_put(rules->game, values, ENEMY_POSITION, position);
    rules_prepare_enemy(rules, values);
    return pt_session_add_record(rules->session, rules->game->types[GAME_ENEMY], 0, values);
}

static void step(simulated_world *world, game_rules *rules, size_t index)
{
    pt_id *id = &world->enemies[index];
    const pt_record *enemy = pt_session_record(rules->session, *id);
    pt_value position = position_of(index, rules->now_ms);
    if (!coop_is_standing(rules->game, enemy, GAME_ENEMY)) {
        pt_session_remove_record(rules->session, *id);
        *id = spawn(rules, position);
        return;
    }
    rules_write(rules, *id, ENEMY_POSITION, position);
    if (rng_below(&world->random, STEPS_PER_HIT) == 0)
        rules_hurt_enemy(rules, enemy);
}

void simulated_world_update(simulated_world *world, game_rules *rules)
{
    if (rules->now_ms < world->step_due_ms)
        return;
    world->step_due_ms = rules->now_ms + STEP_MS;
    bool room_is_over = pt_session_room(rules->session) == 0 ||
                        rules->now_ms - world->room_began_ms >= SIMULATED_ROOM_MS;
    if (room_is_over && !pt_session_host(rules->session)) { /* a host changes room itself */
        world->room_began_ms = rules->now_ms;
        pt_session_next_room(rules->session);
    }
    for (size_t i = 0; i < SIMULATED_ENEMIES; i++)
        step(world, rules, i);
}
