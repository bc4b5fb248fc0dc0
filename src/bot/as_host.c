#include "bot/as_host.h"

#include "base/util.h"

enum {
    SPEED = 3,
    SIGHT = 10,
    MOVES_PER_TURN = 16, /* so that the traffic does not grow with the number of enemies */
    MAX_REQUESTED = 4096,
    STRIKE_EVERY_MS = 700
};

static void remove_dead(as_host *self, const turn *now)
{
    for (; self->dead_count > 0; self->dead_count--) {
        pt_id enemy = self->dead[self->dead_count - 1];
        if (pt_player_record(now->player, enemy) && !pt_player_remove_record(now->player, enemy))
            return;
    }
}

static void spawn(as_host *self, const turn *now)
{
    while (self->existing + self->requested < self->wanted && self->requested < MAX_REQUESTED) {
        pt_value values[PT_MAX_FIELDS];
        coop_init_record(now->game, GAME_ENEMY, values);
        coop_put(now->game, values, ENEMY_POSITION, position_random(now->random));
        if (!pt_player_add_record(now->player, now->game->types[GAME_ENEMY], values))
            return;
        self->requested++;
    }
}

static void chase(const turn *now, const pt_record *enemy, const pt_record *target)
{
    pt_value position = coop_get(now->game, enemy->values, ENEMY_POSITION);
    pt_value goal = target ? coop_get(now->game, target->values, PLAYER_POSITION) : position;
    bool sees = target && position_approach(&position, &goal, SPEED * now->seconds) < SIGHT;
    int64_t state = sees ? ENEMY_CHASING : ENEMY_IDLE;
    if (sees)
        turn_write(now, enemy->id, ENEMY_POSITION, position);
    if (state != coop_get(now->game, enemy->values, ENEMY_STATE).as.integer)
        turn_write(now, enemy->id, ENEMY_STATE, pt_enum(state));
}

static void move_enemies(as_host *self, const turn *now)
{
    const pt_record *target = pt_player_record(now->player, self->target);
    for (size_t i = 0; i < MIN(self->existing, MOVES_PER_TURN); i++) {
        const pt_record *enemy = turn_next_standing(now, GAME_ENEMY, self->last_moved);
        if (!enemy)
            return;
        self->last_moved = enemy->id;
        chase(now, enemy, target);
    }
}

static void strike(as_host *self, const turn *now)
{
    self->strike_due_ms = turn_random_time(now, STRIKE_EVERY_MS);
    const pt_record *enemy = pt_player_record(now->player, self->last_moved);
    pt_action action = {
        .kind = GAME_STRIKE, .target = self->target, .value = pt_uint(self->last_moved)};
    if (enemy && coop_get(now->game, enemy->values, ENEMY_STATE).as.integer == ENEMY_CHASING)
        pt_player_act(now->player, &action);
    if (pt_player_record(now->player, self->target) && rng_below(now->random, 4) > 0)
        return;
    const pt_record *next = turn_next_standing(now, GAME_PLAYER, self->target);
    self->target = next ? next->id : 0;
}

static bool room_is_over(const as_host *self, const turn *now)
{
    return pt_player_room(now->player) == 0 ||
           (self->room_ms && now->now_ms - self->room_began_ms >= self->room_ms);
}

void as_host_move(as_host *self, const turn *now)
{
    if (!self->changing_room && room_is_over(self, now))
        self->changing_room = pt_player_next_room(now->player);
    if (self->changing_room || now->game->types[GAME_ENEMY] < 0)
        return;
    remove_dead(self, now);
    spawn(self, now);
    move_enemies(self, now);
    if (now->now_ms >= self->strike_due_ms)
        strike(self, now);
}
