/* Who gets into a session, in which slot, and what each side is told when it ends. */
#include "session/common/outbox.h"
#include "session/common/protocol.h"
#include "support/testbed.h"

TEST(players_take_the_lowest_free_slot_and_a_new_id)
{
    testbed *s = testbed_open(1, 3);
    test_player *host = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id last = testbed_join(s, "Mika")->id;
    assert_int_equal(pt_session_host(s->session), host->id);
    testbed_destroy_player(jun);
    test_player *theo = testbed_join(s, "Theo");
    assert_int_equal(pt_player_slot(theo->player), 1);
    assert_true(theo->id > last);
    assert_contains(buffer_text(&s->events), "leave: Jun left\njoin: Theo joined in slot 1\n");
    testbed_close(s);
}

TEST(a_full_session_says_so_at_once)
{
    testbed *s = testbed_open(1, 1);
    testbed_join(s, "Ana");
    test_player *late = testbed_connect(s, testbed_player_config("Jun"));
    testbed_run(s, 4 * TESTBED_TICK_MS);
    assert_closed(late, PT_REASON_FULL, "1 of 1");
    assert_contains(buffer_text(&s->events), "refused: Jun was refused (Full)");
    testbed_close(s);
}

TEST(a_requested_slot_is_honoured_or_refused)
{
    testbed *s = testbed_open(1, 3);
    pt_player_config config = testbed_player_config("Jun");
    config.slot = 2;
    assert_int_equal(pt_player_slot(testbed_join_with(s, config)->player), 2);
    assert_int_equal(pt_session_host(s->session), 0);
    assert_closed(testbed_join_with(s, config), PT_REASON_ADMISSION_REJECTED, "slot 2 is taken");
    config.slot = 3;
    assert_closed(testbed_join_with(s, config), PT_REASON_ADMISSION_REJECTED,
                  "the slots are 0 to 2");
    testbed_close(s);
}

TEST(labels_and_schema_must_match)
{
    testbed *s = testbed_open(1, 3);
    pt_player_config config = testbed_player_config("Jun");
    config.labels.content = "dlc";
    assert_closed(testbed_join_with(s, config), PT_REASON_VERSION_MISMATCH,
                  "content \"dlc\", this session runs \"\"");
    pt_schema *other = pt_schema_create();
    config = testbed_player_config("Mika");
    config.schema = other;
    assert_closed(testbed_join_with(s, config), PT_REASON_DEFINITIONS_MISMATCH, "record types");
    assert_int_equal(pt_session_players(s->session), 0);
    testbed_close(s);
    pt_schema_destroy(other);
}

TEST(a_kick_carries_its_reason_over_a_bad_link)
{
    testbed *s = testbed_open(7, 3);
    testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    link_simulate(jun->conn, &(pt_conditions){200, 100, 40});
    assert_true(pt_session_kick(s->session, jun->id, "idle; come back"));
    assert_false(pt_session_kick(s->session, jun->id, "again"));
    assert_int_equal(pt_session_players(s->session), 1);
    testbed_run(s, 3000);
    assert_closed(jun, PT_REASON_KICKED, "idle; come back");
    testbed_close(s);
}

TEST(when_the_host_leaves_the_session_is_ready_for_another)
{
    testbed *s = testbed_open(1, 3);
    test_player *host = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_player_next_room(host->player);
    pt_id thing = pt_session_add_record(s->session, THING, host->id, NULL);
    testbed_run(s, 100);
    testbed_destroy_player(host);
    testbed_run(s, 100);
    assert_closed(jun, PT_REASON_HOST_LEFT, "host left");
    assert_null(pt_session_record(s->session, thing));
    assert_int_equal(pt_session_room(s->session), 0);
    assert_int_equal(pt_player_slot(testbed_join(s, "Mika")->player), PT_HOST_SLOT);
    testbed_close(s);
}

TEST(both_sides_time_out_on_silence_but_not_on_idleness)
{
    testbed *s = testbed_open(1, 3);
    test_player *host = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    testbed_run(s, 20000);
    link_simulate(jun->conn, &(pt_conditions){.loss_pct = 100});
    testbed_run(s, 3900);
    assert_int_equal(pt_session_players(s->session), 2);
    testbed_run(s, 1200);
    assert_int_equal(pt_session_players(s->session), 1);
    assert_closed(jun, PT_REASON_TIMEOUT, "silent for 5 s");
    assert_int_equal(host->reason, 0);
    testbed_close(s);
}

TEST(a_connection_without_a_hello_can_do_nothing_and_times_out)
{
    testbed *s = testbed_open(1, 3);
    outbox box;
    outbox_open(&box, memory_dial(s->net), DELIVER_RELIABLE);
    outbox_add(&box, PLAY_NEXT_ROOM);
    outbox_send(&box);
    testbed_run(s, 1900);
    assert_string_equal(buffer_text(&s->events), "");
    testbed_run(s, 200);
    assert_contains(buffer_text(&s->events), "(Timeout): no hello within 2000 ms");
    testbed_close(s);
}

TEST(a_malformed_message_drops_only_its_sender)
{
    testbed *s = testbed_open(1, 3);
    test_player *host = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    link_send(jun->conn, DELIVER_RELIABLE, "\x82\x15\xbf", 3);
    testbed_run(s, 100);
    assert_closed(jun, PT_REASON_TRANSPORT_ERROR, "malformed");
    assert_int_equal(host->reason, 0);
    testbed_close(s);
}

TEST(stopping_tells_players_and_newcomers)
{
    testbed *s = testbed_open(1, 3);
    test_player *host = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_session_stop(s->session);
    assert_closed(testbed_join(s, "Mika"), PT_REASON_STOPPING, "stopping");
    assert_closed(host, PT_REASON_STOPPING, "stopping");
    assert_closed(jun, PT_REASON_STOPPING, "stopping");
    testbed_close(s);
}

TEST(a_bad_schema_or_config_is_refused_with_its_cause)
{
    pt_error error;
    pt_schema *schema = pt_schema_create();
    pt_schema_type type = {.name = "Thing"};
    assert_int_equal(pt_schema_add_type(schema, &type, &error), 0);
    assert_int_equal(pt_schema_add_type(schema, &type, &error), -1);
    assert_contains(error.text, "already declared");
    pt_schema_setting setting = {.field = {"level", PT_ENUM, "low,high"}, .initial = pt_enum(2)};
    assert_int_equal(pt_schema_add_setting(schema, &setting, &error), -1);
    assert_contains(error.text, "initial value");
    pt_session_config config = {.schema = schema, .address = "127.0.0.1:0"};
    assert_null(pt_session_create(&config, &error));
    assert_contains(error.text, "max_peers must be 1 to 4095");
    pt_schema_destroy(schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_take_the_lowest_free_slot_and_a_new_id),
        cmocka_unit_test(a_full_session_says_so_at_once),
        cmocka_unit_test(a_requested_slot_is_honoured_or_refused),
        cmocka_unit_test(labels_and_schema_must_match),
        cmocka_unit_test(a_kick_carries_its_reason_over_a_bad_link),
        cmocka_unit_test(when_the_host_leaves_the_session_is_ready_for_another),
        cmocka_unit_test(both_sides_time_out_on_silence_but_not_on_idleness),
        cmocka_unit_test(a_connection_without_a_hello_can_do_nothing_and_times_out),
        cmocka_unit_test(a_malformed_message_drops_only_its_sender),
        cmocka_unit_test(stopping_tells_players_and_newcomers),
        cmocka_unit_test(a_bad_schema_or_config_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
