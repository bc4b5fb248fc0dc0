/* The relay's rules, against players who ask for what they should not get. */
#include "relay/rules.h"
#include "support/stage.h"

static game_rules rules;

static stage *open_game(void)
{
    pt_session_config config = pt_session_defaults();
    config.handlers = rules_handlers;
    config.user = &rules;
    stage *s = stage_open_game(1, game_schema(NULL), config);
    rules = (game_rules){.session = s->session};
    return s;
}

static const pt_record *newest(const actor *who, int type)
{
    const pt_record *found = NULL;
    const pt_record *record = pt_player_next_record(who->player, 0);
    for (; record; record = pt_player_next_record(who->player, record->id))
        if (record->type == type && record->owner == who->id)
            found = record;
    require(found);
    return found;
}

static const pt_record *spawn(stage *s, actor *host)
{
    pt_value values[] = {pt_int(40), pt_int(40), pt_vec3(0, 0, 0), pt_enum(ENEMY_IDLE)};
    assert_true(pt_player_add_record(host->player, GAME_ENEMY, values));
    stage_run(s, 50);
    return newest(host, GAME_ENEMY);
}

static void hit(stage *s, const actor *by, const pt_record *target, int times)
{
    for (int i = 0; i < times; i++)
        pt_player_act(by->player, &(pt_action){.kind = GAME_HIT, .target = target->id});
    stage_run(s, 50);
}

static int64_t enemy_hp_in_next_room(stage *s, actor *host)
{
    pt_player_next_room(host->player);
    stage_run(s, 50);
    return spawn(s, host)->values[ENEMY_HP].as.integer;
}

TEST(difficulty_scales_enemies_from_the_next_room)
{
    stage *s = open_game();
    actor *host = stage_join(s, "Ana");
    assert_int_equal(enemy_hp_in_next_room(s, host), 60);
    pt_session_change_setting(s->session, GAME_DIFFICULTY, pt_enum(DIFFICULTY_HARD));
    assert_int_equal(spawn(s, host)->values[ENEMY_MAX_HP].as.integer, 60);
    assert_int_equal(enemy_hp_in_next_room(s, host), 100);
    pt_session_change_setting(s->session, GAME_DIFFICULTY, pt_enum(DIFFICULTY_OFF));
    assert_int_equal(enemy_hp_in_next_room(s, host), 40);
    stage_close(s);
}

TEST(players_hurt_each_other_only_with_friendly_fire)
{
    stage *s = open_game();
    actor *ana = stage_join(s, "Ana");
    actor *jun = stage_join(s, "Jun");
    const pt_record *target = newest(ana, GAME_PLAYER);
    pt_action posing = {GAME_STRIKE, target->id, pt_uint(spawn(s, ana)->id)};
    pt_player_act(jun->player, &posing);
    hit(s, jun, target, 3);
    assert_int_equal(target->values[PLAYER_HP].as.integer, 120);
    pt_session_change_setting(s->session, GAME_FRIENDLY_FIRE, pt_bool(true));
    hit(s, jun, target, 3);
    assert_int_equal(target->values[PLAYER_HP].as.integer, 90);
    pt_player_act(ana->player, &posing);
    stage_run(s, 50);
    assert_int_equal(target->values[PLAYER_HP].as.integer, 84);
    stage_close(s);
}

TEST(a_downed_player_cannot_hit_and_gets_up_again)
{
    stage *s = open_game();
    actor *ana = stage_join(s, "Ana");
    actor *jun = stage_join(s, "Jun");
    const pt_record *own = newest(ana, GAME_PLAYER);
    const pt_record *enemy = spawn(s, ana);
    pt_session_change_setting(s->session, GAME_FRIENDLY_FIRE, pt_bool(true));
    hit(s, jun, own, 20);
    hit(s, ana, enemy, 1);
    assert_int_equal(enemy->values[ENEMY_HP].as.integer, 60);
    rules_update(&rules, 4000);
    stage_run(s, 50);
    assert_true(own->values[PLAYER_DOWNED].as.flag);
    rules_update(&rules, 5000);
    stage_run(s, 50);
    assert_false(own->values[PLAYER_DOWNED].as.flag);
    assert_int_equal(own->values[PLAYER_HP].as.integer, 60);
    stage_close(s);
}

TEST(even_an_owner_cannot_write_hp_or_revive_the_dead)
{
    stage *s = open_game();
    actor *ana = stage_join(s, "Ana");
    const pt_record *own = newest(ana, GAME_PLAYER);
    const pt_record *enemy = spawn(s, ana);
    hit(s, ana, enemy, 6);
    pt_player_write(ana->player, enemy->id, ENEMY_HP, pt_int(60));
    pt_player_write(ana->player, enemy->id, ENEMY_STATE, pt_enum(ENEMY_CHASING));
    pt_player_write(ana->player, own->id, PLAYER_HP, pt_int(999));
    pt_player_write(ana->player, own->id, PLAYER_MP, pt_int(42));
    pt_player_remove_record(ana->player, own->id);
    pt_player_add_record(ana->player, GAME_PLAYER, NULL);
    stage_run(s, 100);
    assert_int_equal(stage_records_held(ana), 2);
    assert_int_equal(enemy->values[ENEMY_HP].as.integer, 0);
    assert_int_equal(enemy->values[ENEMY_STATE].as.integer, ENEMY_DEAD);
    assert_int_equal(own->values[PLAYER_HP].as.integer, 120);
    assert_int_equal(own->values[PLAYER_MP].as.integer, 42);
    stage_close(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(difficulty_scales_enemies_from_the_next_room),
        cmocka_unit_test(players_hurt_each_other_only_with_friendly_fire),
        cmocka_unit_test(a_downed_player_cannot_hit_and_gets_up_again),
        cmocka_unit_test(even_an_owner_cannot_write_hp_or_revive_the_dead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
