/* Records and settings: who is sent them, who may change them, and what that costs. */
#include "session/common/fields.h"
#include "session/common/outbox.h"
#include "session/common/protocol.h"
#include "support/testbed.h"

static int64_t count_of(const testbed *s, pt_id record)
{
    return pt_session_record(s->session, record)->values[COUNT_FIELD].as.integer;
}

static void send_write(const test_player *from, pt_id record, uint64_t sequence, int64_t count)
{
    outbox box;
    outbox_open(&box, from->conn, DELIVER_RELIABLE);
    draft out = outbox_add(&box, PLAY_WRITE);
    put_uint(out, RECORD_KEY_ID, record);
    pt_value change[] = {pt_uint(COUNT_FIELD), pt_uint(sequence), pt_int(count)};
    fields_write(put_key(out, RECORD_KEY_CHANGES), change, COUNT(change));
    outbox_send(&box);
}

TEST(an_owners_last_write_reaches_everyone_through_loss)
{
    testbed *s = testbed_open(3, 3);
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id thing = pt_session_add_record(s->session, THING, jun->id, NULL);
    testbed_run(s, 50);
    link_simulate(ana->conn, &(pt_conditions){100, 300, 60});
    link_simulate(jun->conn, &(pt_conditions){100, 300, 60});
    int64_t seen = 0;
    for (int count = 1; count <= 400; count++) {
        if (count <= 200)
            assert_true(pt_player_write(jun->player, thing, COUNT_FIELD, pt_int(count)));
        testbed_run(s, TESTBED_TICK_MS);
        int64_t now = pt_player_record(ana->player, thing)->values[COUNT_FIELD].as.integer;
        assert_true(now >= seen);
        seen = now;
    }
    assert_int_equal(seen, 200);
    testbed_close(s);
}

TEST(a_repeated_write_does_not_undo_the_sessions)
{
    testbed *s = testbed_open(1, 3);
    test_player *ana = testbed_join(s, "Ana");
    pt_id thing = pt_session_add_record(s->session, THING, ana->id, NULL);
    send_write(ana, thing, 5, 50);
    testbed_run(s, 50);
    assert_int_equal(count_of(s, thing), 50);
    pt_session_write(s->session, thing, COUNT_FIELD, pt_int(0));
    send_write(ana, thing, 5, 50);
    testbed_run(s, 50);
    assert_int_equal(count_of(s, thing), 0);
    testbed_close(s);
}

TEST(the_session_ignores_what_is_not_a_players_to_ask)
{
    testbed *s = testbed_open(1, 3);
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id thing = pt_session_add_record(s->session, THING, ana->id, NULL);
    testbed_run(s, 50);
    assert_false(pt_player_write(jun->player, thing, COUNT_FIELD, pt_int(1)));
    assert_false(pt_player_add_record(jun->player, THING, NULL));
    assert_false(pt_player_next_room(jun->player));

    outbox box;
    send_write(jun, thing, 1, 99);
    outbox_open(&box, jun->conn, DELIVER_RELIABLE);
    put_uint(outbox_add(&box, PLAY_REMOVE), RECORD_KEY_ID, thing);
    outbox_add(&box, PLAY_NEXT_ROOM);
    draft out = outbox_add(&box, PLAY_SETTING);
    put_uint(out, SETTING_KEY_NUMBER, SWITCH);
    put_bool(out, SETTING_KEY_VALUE, true);
    out = outbox_add(&box, PLAY_CREATE);
    fields_write(put_key(out, RECORD_KEY_VALUES), pt_session_record(s->session, thing)->values, 3);
    outbox_send(&box);
    testbed_run(s, 100);
    assert_int_equal(jun->reason, 0);
    assert_int_equal(count_of(s, thing), 0);
    assert_int_equal(testbed_records_held(ana), 1);
    assert_int_equal(pt_session_room(s->session), 0);
    assert_false(pt_session_setting(s->session, SWITCH).as.flag);
    testbed_close(s);
}

TEST(only_observers_and_the_owner_are_sent_a_record)
{
    testbed *s = testbed_open(1, 4);
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    test_player *mika = testbed_join(s, "Mika");
    pt_id thing = pt_session_add_record(s->session, THING, ana->id, NULL);
    pt_session_set_observers(s->session, thing, &jun->id, 1);
    test_player *theo = testbed_join(s, "Theo");
    assert_true(testbed_matches(s, ana, thing) && testbed_matches(s, jun, thing));
    assert_int_equal(testbed_records_held(mika) + testbed_records_held(theo), 0);
    pt_session_set_observers(s->session, thing, &mika->id, 1);
    testbed_run(s, 50);
    assert_true(testbed_matches(s, mika, thing));
    assert_int_equal(testbed_records_held(jun), 0);
    pt_session_set_observers(s->session, thing, NULL, 0);
    testbed_run(s, 50);
    assert_true(testbed_matches(s, jun, thing) && testbed_matches(s, theo, thing));
    testbed_close(s);
}

TEST(a_room_takes_its_records_and_late_creations_with_it)
{
    testbed *s = testbed_open(1, 3);
    test_player *host = testbed_join(s, "Ana");
    pt_player_add_record(host->player, THING, NULL);
    pt_player_add_record(host->player, PROP, NULL);
    testbed_run(s, 50);
    assert_int_equal(testbed_records_held(host), 2);
    pt_player_next_room(host->player);
    pt_player_add_record(host->player, PROP, NULL);
    testbed_run(s, 50);
    assert_int_equal(pt_player_room(host->player), 1);
    assert_int_equal(testbed_records_held(host), 1);
    testbed_close(s);
}

static void write_action(void *user, pt_id peer, const pt_action *action)
{
    (void)peer;
    pt_session_write(((testbed *)user)->session, action->target, FIXED_FIELD, action->value);
}

TEST(what_was_sent_in_an_earlier_room_is_dropped)
{
    pt_session_config config = pt_session_defaults();
    config.handlers.action = write_action;
    testbed *s = testbed_open_heroes(1, config);
    test_player *ana = testbed_join(s, "Ana");
    const pt_record *hero = pt_session_player_record(s->session, ana->id);
    link_simulate(ana->conn, &(pt_conditions){.latency_ms = 400});
    for (int64_t stale = 1; stale >= 0; stale--) {
        assert_true(pt_player_write(ana->player, hero->id, COUNT_FIELD, pt_int(7)));
        assert_true(pt_player_act(ana->player, &(pt_action){0, hero->id, pt_int(8)}));
        if (stale)
            pt_session_next_room(s->session);
        testbed_run(s, 2000);
        assert_int_equal(hero->values[COUNT_FIELD].as.integer, stale ? 0 : 7);
        assert_int_equal(hero->values[FIXED_FIELD].as.integer, stale ? 0 : 8);
    }
    testbed_close(s);
}

TEST(late_packets_do_not_revive_a_removed_record)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        testbed *s = testbed_open(seed, 3);
        test_player *ana = testbed_join(s, "Ana");
        pt_id thing = pt_session_add_record(s->session, THING, ana->id, NULL);
        testbed_run(s, 50);
        link_simulate(ana->conn, &(pt_conditions){0, 1500, 20});
        for (int tick = 0; tick < 30; tick++) {
            pt_player_write(ana->player, thing, COUNT_FIELD, pt_int(tick));
            pt_session_write(s->session, thing, FIXED_FIELD, pt_int(tick));
            testbed_run(s, TESTBED_TICK_MS);
        }
        pt_session_remove_record(s->session, thing);
        while (pt_player_record(ana->player, thing) && !ana->reason)
            testbed_run(s, TESTBED_TICK_MS);
        testbed_run(s, 2000);
        assert_null(pt_player_record(ana->player, thing));
        assert_null(pt_session_record(s->session, thing));
        testbed_close(s);
    }
}

TEST(each_player_has_one_record_of_its_type_which_no_player_makes_or_removes)
{
    testbed *s = testbed_open_heroes(1, pt_session_defaults());
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id hero = pt_player_own_record(jun->player)->id;
    assert_int_equal(pt_session_player_record(s->session, jun->id)->id, hero);
    pt_player_remove_record(jun->player, hero);
    pt_player_add_record(ana->player, HERO, NULL);
    testbed_run(s, 100);
    assert_int_equal(testbed_records_held(ana), 2);
    assert_true(testbed_matches(s, ana, hero));
    testbed_destroy_player(jun);
    testbed_run(s, 100);
    assert_int_equal(testbed_records_held(ana), 1);
    testbed_close(s);
}

TEST(an_owner_only_type_is_sent_to_nobody_else)
{
    testbed *s = testbed_open_heroes(1, pt_session_defaults());
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id secret = pt_session_add_record(s->session, SECRET, jun->id, NULL);
    test_player *mika = testbed_join(s, "Mika");
    assert_true(testbed_matches(s, jun, secret));
    assert_null(pt_player_record(ana->player, secret));
    assert_null(pt_player_record(mika->player, secret));
    testbed_close(s);
}

TEST(a_locked_setting_waits_for_the_next_room)
{
    testbed *s = testbed_open(1, 3);
    test_player *host = testbed_join(s, "Ana");
    assert_false(pt_session_change_setting(s->session, LEVEL, pt_enum(2)));
    pt_session_change_setting(s->session, LEVEL, pt_enum(1));
    assert_int_equal(pt_session_setting(s->session, LEVEL).as.integer, 1);
    pt_session_next_room(s->session);
    pt_session_change_setting(s->session, LEVEL, pt_enum(0));
    pt_session_change_setting(s->session, LEVEL, pt_enum(1));
    assert_int_equal(pt_session_pending(s->session, LEVEL).kind, PT_NONE);
    pt_session_change_setting(s->session, LEVEL, pt_enum(0));
    testbed_run(s, 50);
    assert_int_equal(pt_player_setting(host->player, LEVEL).as.integer, 1);
    pt_session_next_room(s->session);
    testbed_run(s, 50);
    assert_int_equal(pt_player_setting(host->player, LEVEL).as.integer, 0);
    assert_int_equal(host->settings_heard, 4);
    testbed_close(s);
}

TEST(a_change_too_large_for_one_packet_still_arrives)
{
    enum { FIELDS = 4 };
    char text[PT_MAX_TEXT + 1] = {0};
    memset(text, 'x', PT_MAX_TEXT);
    const pt_field fields[FIELDS] = {
        {"a", PT_TEXT, NULL}, {"b", PT_TEXT, NULL}, {"c", PT_TEXT, NULL}, {"d", PT_TEXT, NULL}};
    pt_schema *schema = pt_schema_create();
    pt_schema_add_type(schema, &(pt_schema_type){"Book", fields, FIELDS, false}, NULL);
    testbed *s = testbed_open_game(1, schema, pt_session_defaults());
    test_player *ana = testbed_join(s, "Ana");
    pt_id book = pt_session_add_record(s->session, 0, ana->id, NULL);
    testbed_run(s, 50);
    for (size_t i = 0; i < FIELDS; i++)
        pt_player_write(ana->player, book, i, pt_text(text));
    testbed_run(s, 100);
    assert_string_equal(pt_player_record(ana->player, book)->values[FIELDS - 1].as.text, text);
    testbed_close(s);
}

TEST(a_large_world_has_a_bounded_backlog_and_costs_little_at_rest)
{
    enum { RECORDS = 20000 };
    testbed *s = testbed_open(1, 3);
    for (int i = 0; i < RECORDS; i++)
        pt_session_add_record(s->session, THING, 0, NULL);
    pt_player_config config = testbed_player_config("Ana");
    config.conditions.latency_ms = 100;
    test_player *ana = testbed_join_with(s, config);
    testbed_run(s, 3000);
    assert_int_equal(testbed_records_held(ana), RECORDS);
    assert_in_range(memory_net_worst_backlog(s->net), 1, PLAY_MAX_BACKLOG + 100);
    size_t before = memory_net_bytes_sent(s->net);
    pt_session_write(s->session, RECORDS / 2, COUNT_FIELD, pt_int(1));
    testbed_run(s, 1000);
    assert_true(testbed_matches(s, ana, RECORDS / 2));
    assert_in_range(memory_net_bytes_sent(s->net) - before, 1, 3000);
    testbed_close(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_owners_last_write_reaches_everyone_through_loss),
        cmocka_unit_test(a_repeated_write_does_not_undo_the_sessions),
        cmocka_unit_test(the_session_ignores_what_is_not_a_players_to_ask),
        cmocka_unit_test(only_observers_and_the_owner_are_sent_a_record),
        cmocka_unit_test(a_room_takes_its_records_and_late_creations_with_it),
        cmocka_unit_test(what_was_sent_in_an_earlier_room_is_dropped),
        cmocka_unit_test(late_packets_do_not_revive_a_removed_record),
        cmocka_unit_test(each_player_has_one_record_of_its_type_which_no_player_makes_or_removes),
        cmocka_unit_test(an_owner_only_type_is_sent_to_nobody_else),
        cmocka_unit_test(a_locked_setting_waits_for_the_next_room),
        cmocka_unit_test(a_change_too_large_for_one_packet_still_arrives),
        cmocka_unit_test(a_large_world_has_a_bounded_backlog_and_costs_little_at_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
