/* The relay's rules, against players who ask for what they should not get. */
#include "os/fs.h"
#include "relay/simulated_world.h"
#include "support/testbed.h"

static coop_game game;
static game_rules rules;

/* With no text, the schema is the built-in one. */
static testbed *open_game_of(const char *schema)
{
    pt_error error;
    require(!schema || os_replace_file("./schema.ini", schema, strlen(schema), &error));
    require(coop_open(&game, schema ? "./schema.ini" : NULL, &error));
    pt_session_config config = pt_session_defaults();
    config.handlers = rules_handlers;
    config.user = &rules;
    testbed *s = testbed_open_game(1, game.schema, config);
    rules = (game_rules){.game = &game, .session = s->session};
    return s;
}

static testbed *open_game(void)
{
    return open_game_of(NULL);
}

static pt_value field_of(const pt_record *record, coop_field field)
{
    return coop_get(&game, record->values, field);
}

static void ask(const test_player *who, const pt_record *record, coop_field field, pt_value value)
{
    assert_true(pt_player_write(who->player, record->id, (size_t)game.fields[field], value));
}

static const pt_record *newest(const test_player *who, coop_type type)
{
    const pt_record *found = NULL;
    const pt_record *record = pt_player_next_record(who->player, 0);
    for (; record; record = pt_player_next_record(who->player, record->id))
        if (coop_is(&game, record, type) && record->owner == who->id)
            found = record;
    require(found);
    return found;
}

static const pt_record *spawn(testbed *s, test_player *host)
{
    pt_value values[PT_MAX_FIELDS];
    coop_init_record(&game, GAME_ENEMY, values);
    assert_true(pt_player_add_record(host->player, game.types[GAME_ENEMY], values));
    testbed_run(s, 50);
    return newest(host, GAME_ENEMY);
}

static void hit(testbed *s, const test_player *by, const pt_record *target, int times)
{
    for (int i = 0; i < times; i++)
        pt_player_act(by->player, &(pt_action){.kind = GAME_HIT, .target = target->id});
    testbed_run(s, 50);
}

static int64_t enemy_hp_in_next_room(testbed *s, test_player *host)
{
    pt_player_next_room(host->player);
    testbed_run(s, 50);
    return field_of(spawn(s, host), ENEMY_HP).as.integer;
}

TEST(difficulty_scales_enemies_from_the_next_room)
{
    testbed *s = open_game();
    test_player *host = testbed_join(s, "Ana");
    assert_int_equal(enemy_hp_in_next_room(s, host), 60);
    pt_session_change_setting(s->session, GAME_DIFFICULTY, pt_enum(DIFFICULTY_HARD));
    assert_int_equal(field_of(spawn(s, host), ENEMY_MAX_HP).as.integer, 60);
    assert_int_equal(enemy_hp_in_next_room(s, host), 100);
    pt_session_change_setting(s->session, GAME_DIFFICULTY, pt_enum(DIFFICULTY_OFF));
    assert_int_equal(enemy_hp_in_next_room(s, host), 40);
    testbed_close(s);
}

TEST(players_hurt_each_other_only_with_friendly_fire)
{
    testbed *s = open_game();
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    const pt_record *target = newest(ana, GAME_PLAYER);
    pt_action posing = {GAME_STRIKE, target->id, pt_uint(spawn(s, ana)->id)};
    pt_player_act(jun->player, &posing);
    hit(s, jun, target, 3);
    assert_int_equal(field_of(target, PLAYER_HP).as.integer, 120);
    pt_session_change_setting(s->session, GAME_FRIENDLY_FIRE, pt_bool(true));
    hit(s, jun, target, 3);
    assert_int_equal(field_of(target, PLAYER_HP).as.integer, 90);
    pt_player_act(ana->player, &posing);
    testbed_run(s, 50);
    assert_int_equal(field_of(target, PLAYER_HP).as.integer, 84);
    testbed_close(s);
}

TEST(a_downed_player_cannot_hit_and_gets_up_again)
{
    testbed *s = open_game();
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    const pt_record *own = newest(ana, GAME_PLAYER);
    const pt_record *enemy = spawn(s, ana);
    pt_session_change_setting(s->session, GAME_FRIENDLY_FIRE, pt_bool(true));
    hit(s, jun, own, 20);
    hit(s, ana, enemy, 1);
    assert_int_equal(field_of(enemy, ENEMY_HP).as.integer, 60);
    rules_update(&rules, 4000);
    testbed_run(s, 50);
    assert_true(field_of(own, PLAYER_DOWNED).as.flag);
    rules_update(&rules, 5000);
    testbed_run(s, 50);
    assert_false(field_of(own, PLAYER_DOWNED).as.flag);
    assert_int_equal(field_of(own, PLAYER_HP).as.integer, 60);
    testbed_close(s);
}

TEST(even_an_owner_cannot_write_hp_or_revive_the_dead)
{
    testbed *s = open_game();
    test_player *ana = testbed_join(s, "Ana");
    const pt_record *own = newest(ana, GAME_PLAYER);
    const pt_record *enemy = spawn(s, ana);
    hit(s, ana, enemy, 6);
    ask(ana, enemy, ENEMY_HP, pt_int(60));
    ask(ana, enemy, ENEMY_STATE, pt_enum(ENEMY_CHASING));
    ask(ana, own, PLAYER_HP, pt_int(999));
    ask(ana, own, PLAYER_MP, pt_int(42));
    pt_player_remove_record(ana->player, own->id);
    pt_player_add_record(ana->player, GAME_PLAYER, NULL);
    testbed_run(s, 100);
    assert_int_equal(testbed_records_held(ana), 2);
    assert_int_equal(field_of(enemy, ENEMY_HP).as.integer, 0);
    assert_int_equal(field_of(enemy, ENEMY_STATE).as.integer, ENEMY_DEAD);
    assert_int_equal(field_of(own, PLAYER_HP).as.integer, 120);
    assert_int_equal(field_of(own, PLAYER_MP).as.integer, 42);
    testbed_close(s);
}

TEST(the_rules_follow_their_fields_in_another_schema)
{
    testbed *s = open_game_of("[schema]\nplayer = Hero\n[type Enemy]\nloot = text\nhp = int\n"
                              "[type Hero]\nmp = float\nhp = int\n");
    test_player *ana = testbed_join(s, "Ana");
    const pt_record *own = newest(ana, GAME_PLAYER);
    const pt_record *enemy = spawn(s, ana);
    pt_player_write(ana->player, own->id, 0, pt_float(5000));
    pt_player_write(ana->player, own->id, 1, pt_int(5000));
    hit(s, ana, enemy, 1);
    assert_true(own->values[0].as.real > 4999);
    assert_int_equal(own->values[1].as.integer, 120);
    assert_int_equal(enemy->values[1].as.integer, 30);
    testbed_close(s);
}

TEST(a_player_who_resumes_fights_on_with_the_same_record)
{
    testbed *s = open_game();
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id record = newest(jun, GAME_PLAYER)->id;
    pt_player_config again = testbed_player_config("Jun");
    again.resume_token = pt_player_resume_token(jun->player);
    jun = testbed_join_with(s, again);
    const pt_record *enemy = spawn(s, ana);
    pt_session_change_setting(s->session, GAME_FRIENDLY_FIRE, pt_bool(true));
    hit(s, jun, enemy, 1);
    hit(s, ana, newest(jun, GAME_PLAYER), 12);
    assert_int_equal(newest(jun, GAME_PLAYER)->id, record);
    assert_int_equal(field_of(enemy, ENEMY_HP).as.integer, 50);
    assert_true(field_of(newest(jun, GAME_PLAYER), PLAYER_DOWNED).as.flag);
    testbed_close(s);
}

TEST(the_simulated_world_changes_room_and_keeps_its_enemies)
{
    testbed *s = open_game();
    simulated_world world = {0};
    while (s->now_ms < 2 * SIMULATED_ROOM_MS + 1000) {
        testbed_run(s, TESTBED_TICK_MS);
        rules_update(&rules, s->now_ms);
        simulated_world_update(&world, &rules);
    }
    assert_int_equal(pt_session_room(s->session), 3);
    assert_int_equal(testbed_records_held(testbed_join(s, "Jun")), SIMULATED_ENEMIES + 1);
    testbed_close(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(difficulty_scales_enemies_from_the_next_room),
        cmocka_unit_test(players_hurt_each_other_only_with_friendly_fire),
        cmocka_unit_test(a_downed_player_cannot_hit_and_gets_up_again),
        cmocka_unit_test(even_an_owner_cannot_write_hp_or_revive_the_dead),
        cmocka_unit_test(the_rules_follow_their_fields_in_another_schema),
        cmocka_unit_test(a_player_who_resumes_fights_on_with_the_same_record),
        cmocka_unit_test(the_simulated_world_changes_room_and_keeps_its_enemies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
