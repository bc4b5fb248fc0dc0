#include "relay/rules.h"

#include <math.h>
#include <stdlib.h>

#include "base/must.h"

enum {
    HIT_DAMAGE = 10,
    STRIKE_DAMAGE = 6,
    HEAL_EVERY_MS = 1000,
    HEAL_HP = 2,
    DOWNED_MS = 5000,
    MOST_BASE_HP = 1000000
};

static const int64_t hp_percent[] = {
    [DIFFICULTY_OFF] = 100, [DIFFICULTY_NORMAL] = 150, [DIFFICULTY_HARD] = 250};

typedef struct fighter {
    id_entry entry; /* the peer's id */
    pt_id record;
    uint64_t downed_ms;
    uint64_t hits_landed, hits_refused; /* on other players */
} fighter;

static void show_hits(const game_rules *rules, const fighter *player)
{
    if (!rules->agent)
        return;
    pt_agent_set_peer_detail(rules->agent, player->entry.id, "friendly_hits_landed",
                             pt_uint(player->hits_landed));
    pt_agent_set_peer_detail(rules->agent, player->entry.id, "friendly_hits_refused",
                             pt_uint(player->hits_refused));
}

static void on_joined(void *user, pt_id peer, int32_t slot)
{
    game_rules *rules = user;
    const pt_value values[PLAYER_FIELDS] = {[PLAYER_HP] = pt_int(PLAYER_FULL_HP),
                                            [PLAYER_MAX_HP] = pt_int(PLAYER_FULL_HP),
                                            [PLAYER_MP] = pt_int(PLAYER_FULL_MP),
                                            [PLAYER_POSITION] = pt_vec3((float)(slot % 16), 0, 0),
                                            [PLAYER_DOWNED] = pt_bool(false)};
    pt_id record = pt_session_add_record(rules->session, GAME_PLAYER, peer, values);
    if (!record) {
        pt_session_kick(rules->session, peer, "the session has no room for another record");
        return;
    }
    fighter *player = must(malloc(sizeof *player));
    *player = (fighter){.entry.id = peer, .record = record};
    if (!id_map_add(&rules->fighters, &player->entry))
        out_of_memory();
    show_hits(rules, player);
}

static void on_left(void *user, pt_id peer, pt_reason reason)
{
    game_rules *rules = user;
    fighter *player = id_map_find(&rules->fighters, peer);
    (void)reason;
    if (player)
        id_map_remove(&rules->fighters, &player->entry);
    free(player);
}

static bool is_place(const pt_value *position)
{
    const float *axes = position->as.vector;
    return isfinite(axes[0]) && isfinite(axes[1]) && isfinite(axes[2]);
}

/* The host gives an enemy's base HP. The difficulty in force decides what it really has. */
static bool allow_enemy(const game_rules *rules, pt_value *values)
{
    int64_t base = values[ENEMY_MAX_HP].as.integer;
    int64_t difficulty = pt_session_setting(rules->session, GAME_DIFFICULTY).as.integer;
    if (base < 1 || base > MOST_BASE_HP || !is_place(&values[ENEMY_POSITION]))
        return false;
    values[ENEMY_HP] = values[ENEMY_MAX_HP] = pt_int(base * hp_percent[difficulty] / 100);
    values[ENEMY_STATE] = pt_enum(ENEMY_IDLE);
    return true;
}

/* HP, and what follows from it, is the relay's alone to write. */
static bool allow_write(const pt_request *request)
{
    const pt_value *value = request->values;
    if (request->type == GAME_PLAYER && request->field == PLAYER_MP)
        return value->as.integer >= 0 && value->as.integer <= PLAYER_FULL_MP;
    if (request->type == GAME_PLAYER)
        return request->field == PLAYER_POSITION && is_place(value);
    if (request->field != ENEMY_STATE)
        return request->field == ENEMY_POSITION && is_place(value);
    if (value->as.integer == ENEMY_DEAD)
        return false;
    if (request->record->values[ENEMY_HP].as.integer == 0) /* the host has not heard yet */
        *request->values = pt_enum(ENEMY_DEAD);
    return true;
}

static bool on_request(void *user, const pt_request *request)
{
    if (request->kind == PT_REQUEST_WRITE)
        return allow_write(request);
    return request->type == GAME_ENEMY &&
           (request->kind == PT_REQUEST_REMOVE || allow_enemy(user, request->values));
}

static bool is_standing(const pt_record *record, int type)
{
    return record && record->type == type &&
           record->values[type == GAME_PLAYER ? (int)PLAYER_HP : (int)ENEMY_HP].as.integer > 0;
}

static void hurt_enemy(game_rules *rules, const pt_record *enemy)
{
    int64_t hp = MAX(enemy->values[ENEMY_HP].as.integer - HIT_DAMAGE, 0);
    pt_session_write(rules->session, enemy->id, ENEMY_HP, pt_int(hp));
    if (hp == 0)
        pt_session_write(rules->session, enemy->id, ENEMY_STATE, pt_enum(ENEMY_DEAD));
}

static void set_player_hp(game_rules *rules, pt_id record, int64_t hp)
{
    pt_session_write(rules->session, record, PLAYER_HP, pt_int(hp));
    pt_session_write(rules->session, record, PLAYER_DOWNED, pt_bool(hp == 0));
}

static void hurt_player(game_rules *rules, const pt_record *target, int64_t damage)
{
    fighter *victim = id_map_find(&rules->fighters, target->owner);
    int64_t hp = MAX(target->values[PLAYER_HP].as.integer - damage, 0);
    set_player_hp(rules, target->id, hp);
    if (hp == 0)
        victim->downed_ms = rules->now_ms;
}

static void hit(game_rules *rules, fighter *attacker, const pt_record *target)
{
    if (is_standing(target, GAME_ENEMY))
        hurt_enemy(rules, target);
    if (!is_standing(target, GAME_PLAYER) || target->id == attacker->record)
        return;
    if (pt_session_setting(rules->session, GAME_FRIENDLY_FIRE).as.flag) {
        hurt_player(rules, target, HIT_DAMAGE);
        attacker->hits_landed++;
    } else {
        attacker->hits_refused++;
    }
    show_hits(rules, attacker);
}

static void strike(game_rules *rules, pt_id peer, pt_value by, const pt_record *target)
{
    const pt_record *enemy =
        by.kind == PT_INT ? pt_session_record(rules->session, by.as.natural) : NULL;
    if (is_standing(enemy, GAME_ENEMY) && enemy->owner == peer && is_standing(target, GAME_PLAYER))
        hurt_player(rules, target, STRIKE_DAMAGE);
}

static void on_action(void *user, pt_id peer, const pt_action *action)
{
    game_rules *rules = user;
    fighter *sender = id_map_find(&rules->fighters, peer);
    const pt_record *target = pt_session_record(rules->session, action->target);
    if (action->kind == GAME_STRIKE)
        strike(rules, peer, action->value, target);
    else if (action->kind == GAME_HIT &&
             is_standing(pt_session_record(rules->session, sender->record), GAME_PLAYER))
        hit(rules, sender, target);
}

const pt_session_handlers rules_handlers = {
    .joined = on_joined, .left = on_left, .allow = on_request, .action = on_action};

static void heal(game_rules *rules, const fighter *player)
{
    int64_t hp = pt_session_record(rules->session, player->record)->values[PLAYER_HP].as.integer;
    if (hp > 0)
        set_player_hp(rules, player->record, MIN(hp + HEAL_HP, PLAYER_FULL_HP));
    else if (rules->now_ms - player->downed_ms >= DOWNED_MS)
        set_player_hp(rules, player->record, PLAYER_FULL_HP / 2);
}

void rules_update(game_rules *rules, uint64_t now_ms)
{
    rules->now_ms = now_ms;
    if (now_ms - rules->healed_ms < HEAL_EVERY_MS)
        return;
    rules->healed_ms = now_ms;
    for (fighter *player = id_map_first(&rules->fighters); player; player = id_map_next(player))
        heal(rules, player);
}
