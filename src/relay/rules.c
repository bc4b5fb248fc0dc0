#include "relay/rules.h"

#include <math.h>
#include <stdlib.h>

#include "app/xalloc.h"

enum {
    HIT_DAMAGE = 10,
    STRIKE_DAMAGE = 6,
    HEAL_EVERY_MS = 1000,
    HEAL_HP = 2,
    DOWNED_MS = 5000,
    STORE_EVERY_MS = 5000,
    MOST_BASE_HP = 1000000
};

static const int64_t hp_percent[] = {
    [DIFFICULTY_OFF] = 100, [DIFFICULTY_NORMAL] = 150, [DIFFICULTY_HARD] = 250};

typedef struct fighter {
    id_entry entry; /* the peer's id */
    pt_id record;
    uint64_t downed_ms, stored_ms;
    bool store_failing;
    uint64_t hits_landed, hits_refused; /* on other players */
} fighter;

void rules_write(game_rules *rules, pt_id record, coop_field field, pt_value value)
{
    if (rules->game->fields[field] >= 0)
        pt_session_write(rules->session, record, (size_t)rules->game->fields[field], value);
}

static int64_t read_number(const game_rules *rules, const pt_record *record, coop_field field)
{
    return coop_get(rules->game, record->values, field).as.integer;
}

static int64_t difficulty(const game_rules *rules)
{
    int setting = rules->game->settings[GAME_DIFFICULTY];
    return setting < 0 ? DIFFICULTY_OFF : pt_session_setting(rules->session, setting).as.integer;
}

static bool friendly_fire(const game_rules *rules)
{
    int setting = rules->game->settings[GAME_FRIENDLY_FIRE];
    return setting >= 0 && pt_session_setting(rules->session, setting).as.flag;
}

static void show_hits(const game_rules *rules, const fighter *player)
{
    if (!rules->agent)
        return;
    pt_agent_set_peer_detail(rules->agent, player->entry.id, "friendly_hits_landed",
                             pt_uint(player->hits_landed));
    pt_agent_set_peer_detail(rules->agent, player->entry.id, "friendly_hits_refused",
                             pt_uint(player->hits_refused));
}

static void enrol(game_rules *rules, fighter *player, pt_id peer)
{
    player->entry.id = peer;
    if (!id_map_add(&rules->fighters, &player->entry))
        out_of_memory();
    show_hits(rules, player);
}

static void on_joined(void *user, pt_id peer, int32_t slot)
{
    game_rules *rules = user;
    const pt_record *record = pt_session_player_record(rules->session, peer);
    if (!record)
        return;
    rules_write(rules, record->id, PLAYER_HP, pt_int(PLAYER_FULL_HP));
    rules_write(rules, record->id, PLAYER_MAX_HP, pt_int(PLAYER_FULL_HP));
    rules_write(rules, record->id, PLAYER_MP, pt_int(PLAYER_FULL_MP));
    rules_write(rules, record->id, PLAYER_POSITION, pt_vec3((float)(slot % 16), 0, 0));
    fighter *player = xcheck(calloc(1, sizeof *player));
    player->record = record->id;
    player->stored_ms = rules->now_ms;
    if (pt_session_restore_player(rules->session, peer))
        player->downed_ms = rules->now_ms; /* logging in again is no way to get up sooner */
    enrol(rules, player, peer);
}

static void on_resumed(void *user, pt_id old, pt_id peer)
{
    game_rules *rules = user;
    fighter *player = id_map_find(&rules->fighters, old);
    if (!player)
        return;
    id_map_remove(&rules->fighters, &player->entry);
    enrol(rules, player, peer);
}

static void store(game_rules *rules, fighter *player)
{
    pt_peer_info peer;
    pt_error why;
    player->stored_ms = rules->now_ms;
    if (!pt_session_peer(rules->session, player->entry.id, &peer) || !*peer.account)
        return;
    bool failed = !pt_session_store_player(rules->session, peer.id, &why);
    if (failed && !player->store_failing && rules->agent)
        pt_agent_event(rules->agent, "accounts", peer.id, "%s's record was not stored: %s",
                       peer.account, why.text);
    player->store_failing = failed;
}

static void on_left(void *user, pt_id peer, pt_reason reason)
{
    game_rules *rules = user;
    fighter *player = id_map_find(&rules->fighters, peer);
    (void)reason;
    if (!player)
        return;
    store(rules, player);
    id_map_remove(&rules->fighters, &player->entry);
    free(player);
}

static bool is_place(pt_value position)
{
    const float *axes = position.as.vector;
    return isfinite(axes[0]) && isfinite(axes[1]) && isfinite(axes[2]);
}

bool rules_prepare_enemy(const game_rules *rules, pt_value *values)
{
    const coop_game *game = rules->game;
    int64_t base = coop_get(game, values, ENEMY_MAX_HP).as.integer;
    if (base < 1 || base > MOST_BASE_HP || !is_place(coop_get(game, values, ENEMY_POSITION)))
        return false;
    pt_value hp = pt_int(base * hp_percent[difficulty(rules)] / 100);
    coop_put(game, values, ENEMY_HP, hp);
    coop_put(game, values, ENEMY_MAX_HP, hp);
    coop_put(game, values, ENEMY_STATE, pt_enum(ENEMY_IDLE));
    return true;
}

static bool allow_state(const game_rules *rules, const pt_request *request)
{
    if (request->values->as.integer == ENEMY_DEAD)
        return false;
    if (read_number(rules, request->record, ENEMY_HP) == 0) /* the host has not heard yet */
        *request->values = pt_enum(ENEMY_DEAD);
    return true;
}

/* HP, and what follows from it, is the relay's alone to write. */
static bool allow_write(const game_rules *rules, const pt_request *request)
{
    const pt_value *value = request->values;
    switch (coop_field_at(rules->game, request->type, request->field)) {
    case PLAYER_MP:
        return value->as.integer >= 0 && value->as.integer <= PLAYER_FULL_MP;
    case PLAYER_POSITION:
    case ENEMY_POSITION:
        return is_place(*value);
    case ENEMY_STATE:
        return allow_state(rules, request);
    case GAME_FIELDS:
        return true;
    default:
        return false;
    }
}

static bool on_request(void *user, const pt_request *request)
{
    const game_rules *rules = user;
    if (request->kind == PT_REQUEST_WRITE)
        return allow_write(rules, request);
    if (request->kind == PT_REQUEST_CREATE && request->type == rules->game->types[GAME_ENEMY])
        return rules_prepare_enemy(rules, request->values);
    return request->type != rules->game->types[GAME_PLAYER];
}

void rules_hurt_enemy(game_rules *rules, const pt_record *enemy)
{
    int64_t hp = MAX(read_number(rules, enemy, ENEMY_HP) - HIT_DAMAGE, 0);
    rules_write(rules, enemy->id, ENEMY_HP, pt_int(hp));
    if (hp == 0)
        rules_write(rules, enemy->id, ENEMY_STATE, pt_enum(ENEMY_DEAD));
}

static void set_player_hp(game_rules *rules, pt_id record, int64_t hp)
{
    rules_write(rules, record, PLAYER_HP, pt_int(hp));
    rules_write(rules, record, PLAYER_DOWNED, pt_bool(hp == 0));
}

static void hurt_player(game_rules *rules, const pt_record *target, int64_t damage)
{
    fighter *victim = id_map_find(&rules->fighters, target->owner);
    int64_t hp = MAX(read_number(rules, target, PLAYER_HP) - damage, 0);
    set_player_hp(rules, target->id, hp);
    if (hp == 0)
        victim->downed_ms = rules->now_ms;
}

static void hit(game_rules *rules, fighter *attacker, const pt_record *target)
{
    if (coop_is_standing(rules->game, target, GAME_ENEMY))
        rules_hurt_enemy(rules, target);
    if (!coop_is_standing(rules->game, target, GAME_PLAYER) || target->id == attacker->record)
        return;
    if (friendly_fire(rules)) {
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
    if (enemy && enemy->owner == peer && coop_is_standing(rules->game, enemy, GAME_ENEMY) &&
        coop_is_standing(rules->game, target, GAME_PLAYER))
        hurt_player(rules, target, STRIKE_DAMAGE);
}

static void on_action(void *user, pt_id peer, const pt_action *action)
{
    game_rules *rules = user;
    fighter *sender = id_map_find(&rules->fighters, peer);
    const pt_record *target = pt_session_record(rules->session, action->target);
    if (action->kind == GAME_STRIKE)
        strike(rules, peer, action->value, target);
    else if (action->kind == GAME_HIT && sender &&
             coop_is_standing(rules->game, pt_session_record(rules->session, sender->record),
                              GAME_PLAYER))
        hit(rules, sender, target);
}

const pt_session_handlers rules_handlers = {.joined = on_joined,
                                            .resumed = on_resumed,
                                            .left = on_left,
                                            .allow = on_request,
                                            .action = on_action};

static void heal(game_rules *rules, const fighter *player)
{
    int64_t hp = read_number(rules, pt_session_record(rules->session, player->record), PLAYER_HP);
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
    for (fighter *player = id_map_first(&rules->fighters); player; player = id_map_next(player)) {
        heal(rules, player);
        if (now_ms - player->stored_ms >= STORE_EVERY_MS)
            store(rules, player);
    }
}
