/* A bot as a player: it roams, hits enemies, and now and then hits a friend. */
#include "base/util.h"
#include "bot/turn.h"

enum { SPEED = 4, MP_A_SECOND = 9, HIT_MP = 8, HIT_EVERY_MS = 800, STRAY_EVERY_MS = 2000 };

static void hit(fighter_mind *mind, const turn *now, pt_id target)
{
    if (pt_player_act(now->player, &(pt_action){.kind = GAME_HIT, .target = target}))
        mind->mp = MAX(mind->mp - HIT_MP, 0);
}

static void hit_enemy(fighter_mind *mind, const turn *now)
{
    const pt_record *enemy = pt_player_record(now->player, mind->enemy);
    if (!coop_is_standing(now->game, enemy, GAME_ENEMY))
        enemy = arena_next_standing(now, GAME_ENEMY, mind->enemy);
    if (!enemy || mind->mp < HIT_MP)
        return;
    mind->enemy = enemy->id;
    hit(mind, now, enemy->id);
}

/* A bot swings whatever the setting says: it is for the relay to refuse. */
static void hit_friend(fighter_mind *mind, const turn *now)
{
    const pt_record *other = arena_next_standing(now, GAME_PLAYER, mind->friend);
    if (other && other->id == mind->record)
        other = arena_next_standing(now, GAME_PLAYER, other->id);
    if (!other || other->id == mind->record)
        return;
    mind->friend = other->id;
    hit(mind, now, other->id);
}

void fighter_move(fighter_mind *mind, const turn *now)
{
    const pt_record *own = pt_player_record(now->player, mind->record);
    if (!coop_is_standing(now->game, own, GAME_PLAYER))
        return;
    if (arena_approach(&mind->position, &mind->goal, SPEED * now->seconds) <= 0)
        mind->goal = arena_anywhere(now->random);
    mind->mp = MIN(mind->mp + MP_A_SECOND * now->seconds, PLAYER_FULL_MP);
    if (now->now_ms >= mind->hit_due_ms) {
        mind->hit_due_ms = arena_soon(now, HIT_EVERY_MS);
        hit_enemy(mind, now);
    }
    if (now->now_ms >= mind->stray_due_ms) {
        mind->stray_due_ms = arena_soon(now, STRAY_EVERY_MS);
        hit_friend(mind, now);
    }
    arena_write(now, mind->record, PLAYER_POSITION, mind->position);
    arena_write(now, mind->record, PLAYER_MP, pt_int((int64_t)mind->mp));
}
