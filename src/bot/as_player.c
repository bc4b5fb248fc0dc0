#include "bot/as_player.h"

#include "base/util.h"

enum { SPEED = 4, MP_PER_SECOND = 9, HIT_MP = 8, HIT_EVERY_MS = 800, ALLY_HIT_EVERY_MS = 2000 };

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
    if (position_approach(&self->position, &self->goal, SPEED * now->seconds) <= 0)
        self->goal = position_random(now->random);
    self->mp = MIN(self->mp + MP_PER_SECOND * now->seconds, PLAYER_FULL_MP);
    if (now->now_ms >= self->hit_due_ms) {
        self->hit_due_ms = turn_random_time(now, HIT_EVERY_MS);
        hit_enemy(self, now);
    }
    if (now->now_ms >= self->ally_hit_due_ms) {
        self->ally_hit_due_ms = turn_random_time(now, ALLY_HIT_EVERY_MS);
        hit_ally(self, now);
    }
    turn_write(now, self->record, PLAYER_POSITION, self->position);
    turn_write(now, self->record, PLAYER_MP, pt_int((int64_t)self->mp));
}
