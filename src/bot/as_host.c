/* A bot as the host: it changes room, keeps the enemies alive, and moves them. */
#include "app/xalloc.h"
#include "bot/turn.h"

enum {
    SPEED = 3,
    SIGHT = 10,
    MOVED_A_TURN = 16, /* so a world of any size costs the same traffic */
    MOST_ORDERED = 4096,
    STRIKE_EVERY_MS = 700
};

void world_note_death(world_mind *mind, pt_id enemy)
{
    *PUSH(mind->dead, mind->dead_count) = enemy;
}

static void bury(world_mind *mind, const turn *now)
{
    for (; mind->dead_count > 0; mind->dead_count--) {
        pt_id enemy = mind->dead[mind->dead_count - 1];
        if (pt_player_record(now->player, enemy) && !pt_player_remove_record(now->player, enemy))
            return;
    }
}

static void spawn(world_mind *mind, const turn *now)
{
    while (mind->held + mind->ordered < mind->wanted && mind->ordered < MOST_ORDERED) {
        pt_value values[PT_MAX_FIELDS];
        coop_init_record(now->game, GAME_ENEMY, values);
        coop_put(now->game, values, ENEMY_POSITION, arena_anywhere(now->random));
        if (!pt_player_add_record(now->player, now->game->types[GAME_ENEMY], values))
            return;
        mind->ordered++;
    }
}

static void chase(const turn *now, const pt_record *enemy, const pt_record *prey)
{
    pt_value position = coop_get(now->game, enemy->values, ENEMY_POSITION);
    pt_value goal = prey ? coop_get(now->game, prey->values, PLAYER_POSITION) : position;
    bool sees = prey && arena_approach(&position, &goal, SPEED * now->seconds) < SIGHT;
    int64_t state = sees ? ENEMY_CHASING : ENEMY_IDLE;
    if (sees)
        arena_write(now, enemy->id, ENEMY_POSITION, position);
    if (state != coop_get(now->game, enemy->values, ENEMY_STATE).as.integer)
        arena_write(now, enemy->id, ENEMY_STATE, pt_enum(state));
}

static void move_enemies(world_mind *mind, const turn *now)
{
    const pt_record *prey = pt_player_record(now->player, mind->prey);
    for (size_t i = 0; i < MIN(mind->held, MOVED_A_TURN); i++) {
        const pt_record *enemy = arena_next_standing(now, GAME_ENEMY, mind->last_moved);
        if (!enemy)
            return;
        mind->last_moved = enemy->id;
        chase(now, enemy, prey);
    }
}

static void strike(world_mind *mind, const turn *now)
{
    mind->strike_due_ms = arena_soon(now, STRIKE_EVERY_MS);
    const pt_record *enemy = pt_player_record(now->player, mind->last_moved);
    pt_action blow = {
        .kind = GAME_STRIKE, .target = mind->prey, .value = pt_uint(mind->last_moved)};
    if (enemy && coop_get(now->game, enemy->values, ENEMY_STATE).as.integer == ENEMY_CHASING)
        pt_player_act(now->player, &blow);
    if (pt_player_record(now->player, mind->prey) && rng_below(now->random, 4) > 0)
        return;
    const pt_record *next = arena_next_standing(now, GAME_PLAYER, mind->prey);
    mind->prey = next ? next->id : 0;
}

static bool room_is_over(const world_mind *mind, const turn *now)
{
    return pt_player_room(now->player) == 0 ||
           (mind->room_ms && now->now_ms - mind->room_began_ms >= mind->room_ms);
}

void world_move(world_mind *mind, const turn *now)
{
    if (!mind->changing_room && room_is_over(mind, now))
        mind->changing_room = pt_player_next_room(now->player);
    if (mind->changing_room || now->game->types[GAME_ENEMY] < 0)
        return;
    bury(mind, now);
    spawn(mind, now);
    move_enemies(mind, now);
    if (now->now_ms >= mind->strike_due_ms)
        strike(mind, now);
}
