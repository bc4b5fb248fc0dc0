#include "bot/behaviour.h"

#include <math.h>

#include "base/util.h"
#include "session/schema/schema.h"

enum {
    PLAYER_SPEED = 4,
    MP_PER_SECOND = 9,
    HIT_MP = 8,
    HIT_EVERY_MS = 800,
    ALLY_HIT_EVERY_MS = 2000
};
enum { ENEMY_SPEED = 3, SIGHT = 10, STRIKE_EVERY_MS = 700, MAX_REQUESTED = 4096 };
enum { MOVES_PER_TURN = 16 }; /* so that the traffic does not grow with the number of enemies */
enum { DRIFT = 7 };

pt_value position_random(rng *random)
{
    double x = (2 * rng_unit(random) - 1) * ARENA_RADIUS;
    double z = (2 * rng_unit(random) - 1) * ARENA_RADIUS;
    return pt_vec3((float)x, 0, (float)z);
}

/* Moves a position towards a goal. Returns the distance that is left. */
static double position_approach(pt_value *position, const pt_value *goal, double distance)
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

/* The next record of a type after `after`, wrapping around, that is neither dead nor downed. */
static const pt_record *turn_next_standing(const turn *now, coop_type type, pt_id after)
{
    const pt_record *record = pt_player_next_record(now->player, after);
    while (record && !coop_is_standing(now->game, record, type))
        record = pt_player_next_record(now->player, record->id);
    return record || !after ? record : turn_next_standing(now, type, 0);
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

static void hit(as_player *self, const turn *now, pt_id target)
{
    if (pt_player_act(now->player, &(pt_action){.kind = GAME_HIT, .target = target}))
        self->mp = MAX(self->mp - HIT_MP, 0);
}

static void hit_enemy(as_player *self, const turn *now)
{
    const pt_record *enemy = pt_player_record(now->player, self->enemy);
    if (!coop_is_standing(now->game, enemy, GAME_ENEMY))
        enemy = turn_next_standing(now, GAME_ENEMY, self->enemy);
    if (!enemy || self->mp < HIT_MP)
        return;
    self->enemy = enemy->id;
    hit(self, now, enemy->id);
}

/* A bot hits other players whatever friendly_fire says, so that the relay has hits to refuse. */
static void hit_ally(as_player *self, const turn *now)
{
    const pt_record *other = turn_next_standing(now, GAME_PLAYER, self->ally);
    if (other && other->id == self->record)
        other = turn_next_standing(now, GAME_PLAYER, other->id);
    if (!other || other->id == self->record)
        return;
    self->ally = other->id;
    hit(self, now, other->id);
}

void as_player_move(as_player *self, const turn *now)
{
    const pt_record *own = pt_player_record(now->player, self->record);
    if (!coop_is_standing(now->game, own, GAME_PLAYER))
        return;
    if (position_approach(&self->position, &self->goal, PLAYER_SPEED * now->seconds) <= 0)
        self->goal = position_random(now->random);
    self->mp = MIN(self->mp + MP_PER_SECOND * now->seconds, PLAYER_FULL_MP);
    if (now->now_ms >= self->hit_due_ms) {
        self->hit_due_ms = turn_random_time(now, HIT_EVERY_MS);
        hit_enemy(self, now);
    }
    as_player_end_move(self, now);
}

void as_player_end_move(as_player *self, const turn *now)
{
    if (now->now_ms >= self->ally_hit_due_ms) {
        self->ally_hit_due_ms = turn_random_time(now, ALLY_HIT_EVERY_MS);
        hit_ally(self, now);
    }
    turn_write(now, self->record, PLAYER_POSITION, self->position);
    turn_write(now, self->record, PLAYER_MP, pt_int((int64_t)self->mp));
}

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
    bool sees = target && position_approach(&position, &goal, ENEMY_SPEED * now->seconds) < SIGHT;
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

bool as_host_begin_move(as_host *self, const turn *now)
{
    bool room_expired = self->room_ms && now->now_ms - self->room_began_ms >= self->room_ms;
    if (!self->changing_room && (room_expired || pt_player_room(now->player) == 0))
        self->changing_room = pt_player_next_room(now->player);
    if (self->changing_room || now->game->types[GAME_ENEMY] < 0)
        return false;
    remove_dead(self, now);
    return true;
}

void as_host_move(as_host *self, const turn *now)
{
    if (!as_host_begin_move(self, now))
        return;
    spawn(self, now);
    move_enemies(self, now);
    if (now->now_ms >= self->strike_due_ms)
        strike(self, now);
}

static pt_value corrupted(pt_value value)
{
    switch (value.kind) {
    case PT_BOOL:
        return pt_bool(!value.as.flag);
    case PT_INT:
    case PT_UINT:
        value.as.natural += DRIFT;
        return value;
    case PT_FLOAT:
        return pt_float(value.as.real + DRIFT);
    case PT_TEXT:
        return pt_text("drifted");
    case PT_ENUM:
        return pt_enum(value.as.integer == 0);
    default:
        value.as.vector[0] += DRIFT;
        return value;
    }
}

/* Updates carry only changed fields, so the corruption lasts until a resync only in a field that
 * never changes: max_hp, or one that the game does not use. */
static size_t constant_field(const coop_game *game, int type)
{
    if (game->fields[PLAYER_MAX_HP] >= 0)
        return (size_t)game->fields[PLAYER_MAX_HP];
    for (size_t i = 0; i < schema_type(game->schema, type)->count; i++)
        if (coop_field_at(game, type, i) == GAME_FIELDS)
            return i;
    return 0;
}

bool inject_desync(const turn *now, pt_id record)
{
    const pt_record *own = pt_player_record(now->player, record);
    if (!own || schema_type(now->game->schema, own->type)->count == 0)
        return false;
    size_t field = constant_field(now->game, own->type);
    return pt_player_corrupt(now->player, record, field, corrupted(own->values[field]));
}
