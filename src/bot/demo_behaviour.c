#include "bot/demo_behaviour.h"

#include <math.h>

#include "base/util.h"
#include "coop/terrain.h"

enum { PLAYER_SPEED = 4, SAFE_GAP = 5, REST_BELOW_HP = 55, RESTED_HP = 110 };
enum { THINK_EVERY_MS = 300, SHOOT_EVERY_MS = 700, SHOT_MP = 10, MP_PER_SECOND = 9 };
enum { WAVE_EVERY_MS = 20000, ENEMY_SIGHT = 16, BITE_REACH = 2, BITE_EVERY_MS = 500 };

static const struct breed {
    int64_t base_hp;
    double speed;
} breeds[] = {
    {.base_hp = 20, .speed = 3.4}, {.base_hp = 40, .speed = 4.6}, {.base_hp = 100, .speed = 2}};

static int64_t number_of(const turn *now, const pt_record *record, coop_field field)
{
    return coop_get(now->game, record->values, field).as.integer;
}

static bool is_wanted(const turn *now, const pt_record *record, coop_type type)
{
    if (type == GAME_PLAYER || type == GAME_ENEMY)
        return coop_is_standing(now->game, record, type);
    return coop_is(now->game, record, type) &&
           (type != GAME_CHEST || number_of(now, record, CHEST_GOLD) > 0);
}

static const pt_record *nearest(const turn *now, coop_type type, pt_value from, double within)
{
    const pt_record *found = NULL;
    const pt_record *record = pt_player_next_record(now->player, 0);
    for (; record; record = pt_player_next_record(now->player, record->id)) {
        if (!is_wanted(now, record, type))
            continue;
        double gap = terrain_distance(from, coop_position(now->game, record));
        if (gap < within) {
            within = gap;
            found = record;
        }
    }
    return found;
}

static void choose_task(as_player *self, const turn *now, const pt_record *own)
{
    int64_t hp = number_of(now, own, PLAYER_HP);
    bool hurt = hp < (self->task == TASK_RESTING ? RESTED_HP : REST_BELOW_HP);
    const pt_record *camp = hurt ? nearest(now, GAME_CAMP, self->position, INFINITY) : NULL;
    const pt_record *enemy = nearest(now, GAME_ENEMY, self->position, ARROW_RANGE);
    const pt_record *chest = nearest(now, GAME_CHEST, self->position, INFINITY);
    const pt_record *aim = camp ? camp : enemy ? enemy : chest;
    int task = camp ? TASK_RESTING : enemy ? TASK_FIGHTING : chest ? TASK_LOOTING : TASK_EXPLORING;
    if (aim)
        self->goal = coop_position(now->game, aim);
    else if (task != self->task || terrain_distance(self->position, self->goal) < 1)
        self->goal = terrain_random(now->game, now->random);
    self->enemy = enemy ? enemy->id : 0;
    self->task = task;
    if (task != number_of(now, own, PLAYER_TASK))
        turn_write(now, self->record, PLAYER_TASK, pt_enum(task));
}

/* In a fight it circles its enemy, backs away from one that is close, and drifts towards the middle
 * so as not to be cornered. */
static void walk(as_player *self, const turn *now)
{
    double step = PLAYER_SPEED * now->seconds;
    pt_value goal = self->goal;
    if (self->task == TASK_FIGHTING && terrain_distance(self->position, goal) < SAFE_GAP) {
        step *= -0.7;
    } else if (self->task == TASK_FIGHTING) {
        const float *at = self->position.as.vector, *to = goal.as.vector;
        goal = pt_vec3(at[0] + (to[2] - at[2]), 0, at[2] - (to[0] - at[0]));
        step *= self->record % 2 ? 0.6 : -0.6;
    }
    self->position = terrain_step(now->game, self->position, goal, step);
    if (self->task == TASK_FIGHTING)
        self->position = terrain_step(now->game, self->position, pt_vec3(0, 0, 0), fabs(step) / 2);
}

void demo_player_move(as_player *self, const turn *now)
{
    const pt_record *own = pt_player_record(now->player, self->record);
    if (!coop_is_standing(now->game, own, GAME_PLAYER))
        return;
    if (!self->think_due_ms)
        self->position = self->goal = terrain_random(now->game, now->random);
    if (now->now_ms >= self->think_due_ms) {
        self->think_due_ms = turn_random_time(now, THINK_EVERY_MS);
        choose_task(self, now, own);
    }
    walk(self, now);
    self->mp = MIN(self->mp + MP_PER_SECOND * now->seconds, PLAYER_FULL_MP);
    if (self->enemy && self->mp >= SHOT_MP && now->now_ms >= self->hit_due_ms) {
        self->hit_due_ms = turn_random_time(now, SHOOT_EVERY_MS);
        if (pt_player_act(now->player, &(pt_action){.kind = GAME_SHOOT, .target = self->enemy}))
            self->mp -= SHOT_MP;
    }
    as_player_end_move(self, now);
}

static void send_wave(as_host *self, const turn *now)
{
    self->wave_due_ms = now->now_ms + WAVE_EVERY_MS;
    while (self->existing + self->requested < self->wanted) {
        pt_value values[PT_MAX_FIELDS];
        uint32_t breed = rng_below(now->random, 2 * COUNT(breeds) - 1) / 2; /* ogres are rarer */
        coop_init_record(now->game, GAME_ENEMY, values);
        coop_put(now->game, values, ENEMY_POSITION, terrain_random(now->game, now->random));
        coop_put(now->game, values, ENEMY_BREED, pt_enum(breed));
        coop_put(now->game, values, ENEMY_MAX_HP, pt_int(breeds[breed].base_hp));
        if (!pt_player_add_record(now->player, now->game->types[GAME_ENEMY], values))
            return;
        self->requested++;
    }
}

/* True, on average, once in that long. */
static bool now_and_then(const turn *now, uint32_t every_ms)
{
    return rng_unit(now->random) * every_ms < now->seconds * 1000;
}

static void choose_target(const turn *now, const pt_record *enemy, pt_value position)
{
    const pt_record *player = nearest(now, GAME_PLAYER, position, ENEMY_SIGHT);
    pt_id target = player ? player->id : 0;
    if (target == (pt_id)number_of(now, enemy, ENEMY_TARGET))
        return;
    turn_write(now, enemy->id, ENEMY_TARGET, pt_uint(target));
    turn_write(now, enemy->id, ENEMY_STATE, pt_enum(player ? ENEMY_CHASING : ENEMY_IDLE));
}

static void move_enemy(const turn *now, const pt_record *enemy)
{
    pt_value position = coop_position(now->game, enemy);
    if (now_and_then(now, THINK_EVERY_MS))
        choose_target(now, enemy, position);
    const pt_record *player =
        pt_player_record(now->player, (pt_id)number_of(now, enemy, ENEMY_TARGET));
    if (!coop_is_standing(now->game, player, GAME_PLAYER))
        return;
    pt_value goal = coop_position(now->game, player);
    double step = breeds[number_of(now, enemy, ENEMY_BREED)].speed * now->seconds;
    if (terrain_distance(position, goal) > BITE_REACH)
        turn_write(now, enemy->id, ENEMY_POSITION, terrain_step(now->game, position, goal, step));
    else if (now_and_then(now, BITE_EVERY_MS))
        pt_player_act(
            now->player,
            &(pt_action){.kind = GAME_STRIKE, .target = player->id, .value = pt_uint(enemy->id)});
}

void demo_host_move(as_host *self, const turn *now)
{
    if (!as_host_begin_move(self, now))
        return;
    if (now->now_ms >= self->wave_due_ms)
        send_wave(self, now);
    const pt_record *record = pt_player_next_record(now->player, 0);
    for (; record; record = pt_player_next_record(now->player, record->id))
        if (coop_is_standing(now->game, record, GAME_ENEMY))
            move_enemy(now, record);
}
