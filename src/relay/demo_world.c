#include "relay/demo_world.h"

#include <inttypes.h>

#include "base/util.h"
#include "coop/terrain.h"

enum {
    STEP_MS = 50,
    VISIT_EVERY_MS = 400,
    MOST_PAIRS_PER_STEP = 10000, /* of a record and a player; a crowd's records wait longer */
    SIGHT = 24,
    ALL_SEEN_UP_TO = 16, /* players */
    CHESTS = 7,
    ARROW_SPEED = 16,
    CAMP_HEAL_HP = 4
};

static const struct camp {
    const char *name;
    double x, z;
} camps[] = {{"West camp", -0.85, 0.7}, {"Ford", 0, -0.8}, {"East camp", 0.85, 0.6}};

static pt_id add(game_rules *rules, coop_type type, pt_id owner, pt_value position,
                 coop_field field, pt_value value)
{
    pt_value values[PT_MAX_FIELDS];
    coop_init_record(rules->game, type, values);
    coop_put(rules->game, values, coop_position_field(type), position);
    coop_put(rules->game, values, field, value);
    return pt_session_add_record(rules->session, rules->game->types[type], owner, values);
}

static int64_t number_of(const game_rules *rules, const pt_record *record, coop_field field)
{
    return coop_get(rules->game, record->values, field).as.integer;
}

static void open_chest(game_rules *rules, const pt_record *chest, const pt_record *player)
{
    pt_peer_info peer;
    int64_t gold = number_of(rules, chest, CHEST_GOLD);
    if (gold == 0 || !pt_session_peer(rules->session, player->owner, &peer))
        return;
    rules_write(rules, chest->id, CHEST_GOLD, pt_int(0));
    rules_write(rules, chest->id, CHEST_OPENED_BY, pt_text(peer.name));
    rules_write(rules, player->id, PLAYER_GOLD,
                pt_int(number_of(rules, player, PLAYER_GOLD) + gold));
    pt_agent_event(rules->agent, "loot", peer.id, "%s found %" PRId64 " gold in chest %" PRIu64,
                   peer.name, gold, chest->id);
}

static void touch(game_rules *rules, const pt_record *record, const pt_record *player, double gap)
{
    if (!coop_is_standing(rules->game, player, GAME_PLAYER))
        return;
    if (coop_is(rules->game, record, GAME_CHEST) && gap < CHEST_REACH)
        open_chest(rules, record, player);
    if (coop_is(rules->game, record, GAME_CAMP) && gap < CAMP_REACH)
        rules_write(
            rules, player->id, PLAYER_HP,
            pt_int(MIN(number_of(rules, player, PLAYER_HP) + CAMP_HEAL_HP, PLAYER_FULL_HP)));
}

/* Lets the players near a record use it, and makes them its observers. Everyone sees the camps, and
 * a small party sees all its members. The host sees every player, for its enemies to chase. */
static void visit(game_rules *rules, const pt_record *record)
{
    pt_id near[PT_MAX_PLAYERS];
    size_t count = 0;
    bool is_player = coop_is(rules->game, record, GAME_PLAYER);
    pt_value position = coop_position(rules->game, record);
    for (pt_id peer = 0; (peer = pt_session_next_peer(rules->session, peer));) {
        const pt_record *player = pt_session_player_record(rules->session, peer);
        if (!player)
            continue;
        double gap = terrain_distance(position, coop_position(rules->game, player));
        touch(rules, record, player, gap);
        if (gap < SIGHT || (is_player && peer == pt_session_host(rules->session)))
            near[count++] = peer;
    }
    if (!coop_is(rules->game, record, GAME_CAMP) &&
        !(is_player && pt_session_players(rules->session) <= ALL_SEEN_UP_TO))
        pt_session_set_observers(rules->session, record->id, near, count);
}

static void visit_some(demo_world *world, game_rules *rules)
{
    size_t records = 0, players = pt_session_players(rules->session);
    const pt_record *record = pt_session_next_record(rules->session, 0);
    for (; record; record = pt_session_next_record(rules->session, record->id))
        records++;
    size_t most = MOST_PAIRS_PER_STEP / MAX(players, 1);
    world->visits_due += MIN((double)records * STEP_MS / VISIT_EVERY_MS, (double)most);
    for (; world->visits_due >= 1; world->visits_due--) {
        record = pt_session_next_record(rules->session, world->last_visited);
        world->last_visited = record ? record->id : 0;
        if (record && !coop_is(rules->game, record, GAME_ARROW)) /* it would soon lose our place */
            visit(rules, record);
    }
}

void demo_world_shoot(demo_world *world, game_rules *rules, pt_id peer, pt_id target)
{
    const pt_record *shooter = pt_session_player_record(rules->session, peer);
    const pt_record *enemy = pt_session_record(rules->session, target);
    if (!coop_is_standing(rules->game, shooter, GAME_PLAYER) ||
        !coop_is_standing(rules->game, enemy, GAME_ENEMY))
        return;
    pt_value from = coop_position(rules->game, shooter);
    if (terrain_distance(from, coop_position(rules->game, enemy)) > SIGHT)
        return;
    for (size_t i = 0; i < DEMO_MOST_ARROWS; i++) {
        if (world->arrows[i])
            continue;
        world->arrows[i] = add(rules, GAME_ARROW, peer, from, ARROW_TARGET, pt_uint(target));
        if (world->arrows[i])
            visit(rules, pt_session_record(rules->session, world->arrows[i]));
        return;
    }
}

/* False once the arrow has hit, or it or its target has gone. */
static bool fly(game_rules *rules, const pt_record *arrow)
{
    const double step = ARROW_SPEED * STEP_MS / 1000.0;
    const pt_record *enemy =
        arrow ? pt_session_record(rules->session, (pt_id)number_of(rules, arrow, ARROW_TARGET))
              : NULL;
    if (!arrow || !coop_is_standing(rules->game, enemy, GAME_ENEMY))
        return false;
    pt_value from = coop_position(rules->game, arrow), goal = coop_position(rules->game, enemy);
    if (terrain_distance(from, goal) <= step) {
        rules_hurt_enemy(rules, enemy);
        return false;
    }
    rules_write(rules, arrow->id, ARROW_POSITION, terrain_step(rules->game, from, goal, step));
    return true;
}

static void place_chests(demo_world *world, game_rules *rules)
{
    for (int i = 0; i < CHESTS * rules->game->spread; i++) {
        int64_t gold = 5 * (1 + (int64_t)rng_below(&world->random, 30));
        add(rules, GAME_CHEST, 0, terrain_random(rules->game, &world->random), CHEST_GOLD,
            pt_int(gold));
    }
}

void demo_world_update(demo_world *world, game_rules *rules)
{
    if (rules->now_ms < world->step_due_ms)
        return;
    world->step_due_ms = MAX(world->step_due_ms + STEP_MS, rules->now_ms);
    for (size_t i = 0; !world->has_camps && i < COUNT(camps); i++)
        add(rules, GAME_CAMP, 0, terrain_at_share(rules->game, camps[i].x, camps[i].z), CAMP_NAME,
            pt_text(camps[i].name));
    world->has_camps = true;
    uint64_t room = pt_session_room(rules->session);
    if (room && room != world->room)
        place_chests(world, rules);
    world->room = room;
    for (size_t i = 0; i < DEMO_MOST_ARROWS; i++) {
        if (!world->arrows[i] || fly(rules, pt_session_record(rules->session, world->arrows[i])))
            continue;
        pt_session_remove_record(rules->session, world->arrows[i]);
        world->arrows[i] = 0;
    }
    visit_some(world, rules);
}
