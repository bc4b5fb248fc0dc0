/* The relay's part of the demo's game. */
#include "relay/demo_world.h"
#include "coop/terrain.h"
#include "support/testbed.h"

static coop_game game;
static game_rules rules;
static demo_world world;

static void play(testbed *s, uint64_t duration_ms)
{
    for (uint64_t end_ms = s->now_ms + duration_ms; s->now_ms < end_ms;) {
        rules_update(&rules, s->now_ms);
        demo_world_update(&world, &rules);
        testbed_run(s, TESTBED_TICK_MS);
    }
}

static const pt_record *first_of(const testbed *s, coop_type type)
{
    const pt_record *record = pt_session_next_record(s->session, 0);
    while (record && !coop_is(&game, record, type))
        record = pt_session_next_record(s->session, record->id);
    return record;
}

static int64_t number_of(const pt_record *record, coop_field field)
{
    return coop_get(&game, record->values, field).as.integer;
}

TEST(players_observe_what_is_near_and_open_chests_and_shoot)
{
    pt_session_config config = pt_session_defaults();
    pt_value values[PT_MAX_FIELDS];
    require(coop_open_demo(&game, 2, NULL));
    config.handlers = rules_handlers;
    config.user = &rules;
    testbed *s = testbed_open_game(1, game.schema, config);
    rules = (game_rules){.game = &game, .session = s->session};
    test_player *near = testbed_join(s, "Ana"), *far = testbed_join(s, "Jun");
    const pt_record *own = pt_session_player_record(s->session, near->id);
    rules_write(&rules, own->id, PLAYER_POSITION, terrain_at(&game, 56, 28));
    rules_write(&rules, pt_session_player_record(s->session, far->id)->id, PLAYER_POSITION,
                terrain_at(&game, -56, 28));
    pt_session_next_room(s->session);
    play(s, 100);

    const pt_record *chest = first_of(s, GAME_CHEST);
    require(chest);
    int64_t gold = number_of(chest, CHEST_GOLD);
    rules_write(&rules, chest->id, CHEST_POSITION, terrain_at(&game, 55, 28));
    coop_init_record(&game, GAME_ENEMY, values);
    coop_put(&game, values, ENEMY_POSITION, terrain_at(&game, 46, 28));
    pt_id enemy = pt_session_add_record(s->session, game.types[GAME_ENEMY], 0, values);
    play(s, 1500);
    assert_true(gold > 0 && number_of(own, PLAYER_GOLD) == gold);
    assert_non_null(pt_player_record(near->player, enemy));
    assert_null(pt_player_record(far->player, enemy));

    demo_world_shoot(&world, &rules, far->id, enemy);
    assert_null(first_of(s, GAME_ARROW));
    demo_world_shoot(&world, &rules, near->id, enemy);
    play(s, 200);
    assert_non_null(first_of(s, GAME_ARROW));
    assert_int_equal(number_of(pt_session_record(s->session, enemy), ENEMY_HP), ENEMY_BASE_HP);
    play(s, 1000);
    assert_null(first_of(s, GAME_ARROW));
    assert_int_equal(number_of(pt_session_record(s->session, enemy), ENEMY_HP), ENEMY_BASE_HP - 10);
    testbed_close(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_observe_what_is_near_and_open_chests_and_shoot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
