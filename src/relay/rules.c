#include "relay/rules.h"

#include <inttypes.h>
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
    MAX_BASE_HP = 1000000
};

static const int64_t hp_percent[] = {
    [DIFFICULTY_OFF] = 100, [DIFFICULTY_NORMAL] = 150, [DIFFICULTY_HARD] = 250};

typedef struct game_player {
    id_entry entry; /* the peer's id */
    pt_id record;
    uint64_t downed_ms, stored_ms;
    bool store_failing;
    uint64_t hits_landed, hits_refused; /* on other players */
} game_player;

void rules_write(game_rules *rules, pt_id record, coop_field field, pt_value value)
{
    if (rules->game->fields[field] >= 0)
        pt_session_write(rules->session, record, (size_t)rules->game->fields[field], value);
}

static int64_t read_number(const game_rules *rules, const pt_record *record, coop_field field)
{
    return coop_get(rules->game, record->values, field).as.integer;
}

/* A setting that the schema lacks is off. */
static pt_value read_setting(const game_rules *rules, coop_setting which)
{
    int setting = rules->game->settings[which];
    return setting < 0 ? pt_enum(0) : pt_session_setting(rules->session, setting);
}

static void publish_hits(const game_rules *rules, const game_player *player)
{
    pt_agent_set_peer_detail(rules->agent, player->entry.id, "friendly_hits_landed",
                             pt_uint(player->hits_landed));
    pt_agent_set_peer_detail(rules->agent, player->entry.id, "friendly_hits_refused",
                             pt_uint(player->hits_refused));
}

static void add_player(game_rules *rules, game_player *player, pt_id peer)
{
    player->entry.id = peer;
    xcheck_ok(id_map_add(&rules->players, &player->entry));
    publish_hits(rules, player);
}

static void log_slot(const game_rules *rules, pt_id id)
{
    pt_peer_info peer;
    if (pt_session_peer(rules->session, id, &peer))
        log_line(&rules->log, PT_LOG_DEBUG,
                 "peer %" PRIu64 " at %s has slot %d and record %" PRIu64, id, peer.address,
                 peer.slot, peer.record);
}

static void on_joined(void *user, pt_id peer, int32_t slot)
{
    game_rules *rules = user;
    log_slot(rules, peer);
    const pt_record *record = pt_session_player_record(rules->session, peer);
    if (!record)
        return;
    rules_write(rules, record->id, PLAYER_HP, pt_int(PLAYER_FULL_HP));
    rules_write(rules, record->id, PLAYER_MAX_HP, pt_int(PLAYER_FULL_HP));
    rules_write(rules, record->id, PLAYER_MP, pt_int(PLAYER_FULL_MP));
    rules_write(rules, record->id, PLAYER_POSITION, pt_vec3((float)(slot % 16), 0, 0));
    game_player *player = xcalloc(1, sizeof *player);
    player->record = record->id;
    player->stored_ms = rules->now_ms;
    if (pt_session_restore_player(rules->session, peer))
        player->downed_ms = rules->now_ms; /* so that logging in again does not revive it sooner */
    add_player(rules, player, peer);
}

static void on_resumed(void *user, pt_id old, pt_id peer)
{
    game_rules *rules = user;
    log_slot(rules, peer);
    game_player *player = id_map_find(&rules->players, old);
    if (!player)
        return;
    id_map_remove(&rules->players, &player->entry);
    add_player(rules, player, peer);
}

static void store_player(game_rules *rules, game_player *player)
{
    pt_peer_info peer;
    pt_error why;
    player->stored_ms = rules->now_ms;
    if (!pt_session_peer(rules->session, player->entry.id, &peer) || !*peer.account)
        return;
    bool failed = !pt_session_store_player(rules->session, peer.id, &why);
    if (failed && !player->store_failing)
        pt_agent_event(rules->agent, "accounts", peer.id, "%s's record was not stored: %s",
                       peer.account, why.text);
    player->store_failing = failed;
}

static void on_left(void *user, pt_id peer, pt_reason reason)
{
    game_rules *rules = user;
    game_player *player = id_map_find(&rules->players, peer);
    (void)reason;
    if (!player)
        return;
    store_player(rules, player);
    id_map_remove(&rules->players, &player->entry);
    free(player);
}

static bool is_valid_position(pt_value position)
{
    const float *axes = position.as.vector;
    return isfinite(axes[0]) && isfinite(axes[1]) && isfinite(axes[2]);
}

bool rules_prepare_enemy(const game_rules *rules, pt_value *values)
{
    const coop_game *game = rules->game;
    int64_t base = coop_get(game, values, ENEMY_MAX_HP).as.integer;
    if (base < 1 || base > MAX_BASE_HP ||
        !is_valid_position(coop_get(game, values, ENEMY_POSITION)))
        return false;
    pt_value hp = pt_int(base * hp_percent[read_setting(rules, GAME_DIFFICULTY).as.integer] / 100);
    coop_put(game, values, ENEMY_HP, hp);
    coop_put(game, values, ENEMY_MAX_HP, hp);
    coop_put(game, values, ENEMY_STATE, pt_enum(ENEMY_IDLE));
    return true;
}

/* Only the relay may write HP, and the fields that follow from it. */
static bool allow_write(const game_rules *rules, const pt_request *request)
{
    pt_value *value = request->values;
    switch (coop_field_at(rules->game, request->type, request->field)) {
    case PLAYER_MP:
        return value->as.integer >= 0 && value->as.integer <= PLAYER_FULL_MP;
    case PLAYER_POSITION:
    case ENEMY_POSITION:
        return is_valid_position(*value);
    case ENEMY_STATE:
        if (value->as.integer == ENEMY_DEAD)
            return false;
        if (read_number(rules, request->record, ENEMY_HP) == 0) /* the host does not know yet */
            *value = pt_enum(ENEMY_DEAD);
        return true;
    case PLAYER_TASK:
    case ENEMY_TARGET:
    case GAME_FIELDS:
        return true;
    default:
        return false;
    }
}

static bool allow_request(const game_rules *rules, const pt_request *request)
{
    if (request->kind == PT_REQUEST_WRITE)
        return allow_write(rules, request);
    if (request->kind == PT_REQUEST_CREATE && request->type == rules->game->types[GAME_ENEMY])
        return rules_prepare_enemy(rules, request->values);
    return request->type != rules->game->types[GAME_PLAYER];
}

static bool on_request(void *user, const pt_request *request)
{
    static const char *const verbs[] = {[PT_REQUEST_CREATE] = "create",
                                        [PT_REQUEST_WRITE] = "write",
                                        [PT_REQUEST_REMOVE] = "remove"};
    const game_rules *rules = user;
    bool allowed = allow_request(rules, request);
    bool writes = request->kind == PT_REQUEST_WRITE;
    pt_schema_type type;
    if (rules->tracing && pt_schema_type_at(rules->game->schema, request->type, &type))
        log_line(&rules->log, PT_LOG_TRACE, "peer %" PRIu64 " asks to %s %s%s%s: %s", request->peer,
                 verbs[request->kind], type.name, writes ? "." : "",
                 writes ? type.fields[request->field].name : "", allowed ? "allowed" : "refused");
    return allowed;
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
    game_player *victim = id_map_find(&rules->players, target->owner);
    int64_t hp = MAX(read_number(rules, target, PLAYER_HP) - damage, 0);
    set_player_hp(rules, target->id, hp);
    if (hp > 0)
        return;
    victim->downed_ms = rules->now_ms;
    pt_peer_info peer;
    if (rules->game->demo && pt_session_peer(rules->session, target->owner, &peer)) {
        pt_pair severity = {.name = "severity", .value = pt_text("warning")};
        char *text = xformat("%s is downed", peer.name);
        pt_agent_event_with(rules->agent, "downed", peer.id, text, &severity, 1);
        free(text);
    }
}

static void hit(game_rules *rules, game_player *attacker, const pt_record *target)
{
    if (coop_is_standing(rules->game, target, GAME_ENEMY))
        rules_hurt_enemy(rules, target);
    if (!coop_is_standing(rules->game, target, GAME_PLAYER) || target->id == attacker->record)
        return;
    if (read_setting(rules, GAME_FRIENDLY_FIRE).as.flag) {
        hurt_player(rules, target, HIT_DAMAGE);
        attacker->hits_landed++;
    } else {
        attacker->hits_refused++;
    }
    publish_hits(rules, attacker);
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
    game_player *sender = id_map_find(&rules->players, peer);
    const pt_record *target = pt_session_record(rules->session, action->target);
    if (rules->tracing)
        log_line(&rules->log, PT_LOG_TRACE, "peer %" PRIu64 " does action %u on record %" PRIu64,
                 peer, action->kind, action->target);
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

static void heal(game_rules *rules, const game_player *player)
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
    for (game_player *player = id_map_first(&rules->players); player;
         player = id_map_next(player)) {
        heal(rules, player);
        if (now_ms - player->stored_ms >= STORE_EVERY_MS)
            store_player(rules, player);
    }
}
