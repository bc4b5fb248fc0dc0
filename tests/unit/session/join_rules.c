/* What a player needs to join besides a free slot: mods, tokens, and the game's own check. */
#include "session/common/outbox.h"
#include "session/common/protocol.h"
#include "support/testbed.h"

TEST(missing_mods_are_named_and_the_map_is_sent)
{
    pt_session_config config = pt_session_defaults();
    config.mods = "ana:swords, ana:maps,jun:hats";
    config.map = "ana:castle";
    config.gamemode = "ana:co-op";
    testbed *s = testbed_open_heroes(1, config);
    pt_player_config jun = testbed_player_config("Jun");
    jun.mods = "ana:maps,other:thing";
    assert_closed(testbed_join_with(s, jun), PT_REASON_ADMISSION_REJECTED,
                  "missing the mods ana:swords, jun:hats");
    jun.mods = "jun:hats,ana:maps,other:thing,ana:swords";
    const pt_player *player = testbed_join_with(s, jun)->player;
    assert_string_equal(pt_player_map(player), "ana:castle");
    assert_string_equal(pt_player_gamemode(player), "ana:co-op");
    testbed_close(s);
}

TEST(a_malformed_id_is_refused_at_creation)
{
    const char *const bad[] = {"swords", ":swords", "ana:", "a:b:c", "a b:c", "a:b,,c:d"};
    pt_error error;
    pt_schema *schema = pt_schema_create();
    pt_session_config config = pt_session_defaults();
    config.schema = schema;
    config.address = "127.0.0.1:0";
    for (size_t i = 0; i < COUNT(bad); i++) {
        config.mods = bad[i];
        assert_null(pt_session_create(&config, &error));
        assert_contains(error.text, "is not an id; write author:name");
    }
    config.mods = NULL;
    config.map = "castle";
    assert_null(pt_session_create(&config, &error));
    assert_contains(error.text, "map: \"castle\"");
    pt_schema_destroy(schema);
}

TEST(another_protocol_is_told_both_numbers)
{
    testbed *s = testbed_open(1, 3);
    outbox box;
    outbox_open(&box, memory_dial(s->net), DELIVER_RELIABLE);
    put_uint(outbox_add(&box, PLAY_HELLO), JOIN_VERSION, 9);
    outbox_send(&box);
    testbed_run(s, 100);
    assert_contains(buffer_text(&s->events), "(VersionMismatch): protocol 9, this session runs 2");
    testbed_close(s);
}

TEST(slot_0_needs_loopback_or_the_host_token)
{
    pt_session_config config = pt_session_defaults();
    config.max_peers = 2;
    config.host_token = "open sesame";
    testbed *s = testbed_open_heroes(1, config);
    memory_net_set_remote(s->net, true);
    assert_int_equal(pt_player_slot(testbed_join(s, "Jun")->player), 1);
    assert_closed(testbed_join(s, "Mika"), PT_REASON_FULL, "kept for the host");
    pt_player_config ana = testbed_player_config("Ana");
    ana.slot = PT_HOST_SLOT;
    assert_closed(testbed_join_with(s, ana), PT_REASON_ADMISSION_REJECTED, "host token");
    ana.host_token = "open sesam";
    assert_closed(testbed_join_with(s, ana), PT_REASON_ADMISSION_REJECTED, "host token");
    ana.host_token = "open sesame";
    assert_int_equal(pt_player_slot(testbed_join_with(s, ana)->player), PT_HOST_SLOT);
    assert_null(strstr(buffer_text(&s->events), "sesam"));
    testbed_close(s);
}

TEST(with_no_host_token_set_an_empty_one_opens_nothing)
{
    testbed *s = testbed_open(1, 3);
    pt_player_config ana = testbed_player_config("Ana");
    ana.slot = PT_HOST_SLOT;
    ana.host_token = "";
    memory_net_set_remote(s->net, true);
    assert_closed(testbed_join_with(s, ana), PT_REASON_ADMISSION_REJECTED, "needs loopback");
    testbed_close(s);
}

TEST(a_returning_host_replaces_itself_in_a_full_session)
{
    pt_session_config config = pt_session_defaults();
    config.max_peers = 2;
    config.host_token = "open sesame";
    testbed *s = testbed_open_heroes(1, config);
    test_player *old = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id hero = pt_player_own_record(old->player)->id;
    pt_id secret = pt_session_add_record(s->session, SECRET, jun->id, NULL);
    pt_session_set_observers(s->session, secret, &old->id, 1);
    for (int count = 1; count <= 5; count++)
        pt_player_write(old->player, hero, COUNT_FIELD, pt_int(count));
    testbed_run(s, 100);
    assert_string_not_equal(pt_player_resume_token(old->player),
                            pt_player_resume_token(jun->player));

    pt_player_config again = testbed_player_config("Ana");
    memory_net_set_remote(s->net, true);
    again.resume_token = "0123456789abcdef0123456789abcdef";
    assert_closed(testbed_join_with(s, again), PT_REASON_FULL, "2 of 2");
    again.resume_token = pt_player_resume_token(old->player);
    assert_closed(testbed_join_with(s, again), PT_REASON_ADMISSION_REJECTED, "host token");
    again.host_token = "open sesame";
    test_player *ana = testbed_join_with(s, again);
    assert_closed(old, PT_REASON_REPLACED, "connected again");
    assert_int_equal(pt_session_host(s->session), ana->id);
    assert_int_equal(pt_session_players(s->session), 2);
    assert_int_equal(pt_player_own_record(ana->player)->values[COUNT_FIELD].as.integer, 5);
    assert_true(pt_player_write(ana->player, hero, COUNT_FIELD, pt_int(6)));
    testbed_run(s, 100);
    assert_int_equal(jun->reason, 0);
    assert_int_equal(pt_player_record(jun->player, hero)->values[COUNT_FIELD].as.integer, 6);
    assert_true(testbed_matches(s, jun, hero) && testbed_matches(s, ana, secret));
    assert_null(strstr(buffer_text(&s->events), again.resume_token));
    testbed_close(s);
}

static void check_ticket(void *user, const pt_applicant *applicant)
{
    pt_session *session = ((testbed *)user)->session;
    if (strcmp(applicant->ticket, "good") == 0)
        pt_session_admit(session, applicant->peer);
    else if (*applicant->ticket)
        pt_session_refuse(session, applicant->peer, "that ticket is forged");
}

static testbed *open_guarded(uint32_t max_peers)
{
    pt_session_config config = pt_session_defaults();
    config.max_peers = max_peers;
    config.admission_timeout_ms = 30000;
    config.handlers.applied = check_ticket;
    return testbed_open_heroes(1, config);
}

TEST(the_games_step_may_answer_at_once)
{
    testbed *s = open_guarded(3);
    pt_player_config config = testbed_player_config("Ana");
    config.ticket = "good";
    assert_int_not_equal(testbed_join_with(s, config)->id, 0);
    config.ticket = "bad";
    assert_closed(testbed_join_with(s, config), PT_REASON_ADMISSION_REJECTED, "forged");
    testbed_close(s);
}

TEST(the_games_step_may_answer_later_and_the_slot_is_checked_again)
{
    testbed *s = open_guarded(1);
    test_player *ana = testbed_connect(s, testbed_player_config("Ana"));
    test_player *jun = testbed_connect(s, testbed_player_config("Jun"));
    testbed_run(s, 25000);
    assert_int_equal(pt_player_state(ana->player), PT_PLAYER_CONNECTING);
    pt_id first = pt_session_next_peer(s->session, 0);
    pt_id second = pt_session_next_peer(s->session, first);
    assert_true(pt_session_admit(s->session, first));
    assert_false(pt_session_refuse(s->session, first, "too late"));
    assert_true(pt_session_admit(s->session, second));
    testbed_run(s, 100);
    assert_int_equal(ana->id, first);
    assert_closed(jun, PT_REASON_FULL, "1 of 1");
    testbed_close(s);
}

TEST(the_games_step_has_a_deadline)
{
    testbed *s = open_guarded(3);
    assert_closed(testbed_join(s, "Ana"), PT_REASON_TIMEOUT, "no answer within 30000 ms");
    testbed_close(s);
}

TEST(a_slow_handshake_is_waited_for_and_not_blamed_on_the_port)
{
    testbed *s = testbed_open(1, 3);
    test_player *ana = testbed_connect(s, testbed_player_config("Ana"));
    testbed_run(s, TESTBED_TICK_MS); /* its hello is on the way */
    link_simulate(ana->conn, &(pt_conditions){.loss_pct = 100});
    testbed_run(s, 16000);
    assert_int_equal(pt_player_state(ana->player), PT_PLAYER_CONNECTING);
    testbed_run(s, 5000);
    assert_closed(ana, PT_REASON_TIMEOUT, "the link may be losing most packets");
    testbed_close(s);
}

TEST(the_peer_list_and_the_latest_events_can_be_read)
{
    pt_peer_info info;
    pt_session_event events[PT_RECENT_EVENTS + 1];
    testbed *s = testbed_open_heroes(1, pt_session_defaults());
    for (int i = 0; i < 100; i++)
        pt_session_next_room(s->session);
    pt_id ana = testbed_join(s, "Ana")->id;
    assert_int_equal(pt_session_next_peer(s->session, 0), ana);
    assert_int_equal(pt_session_next_peer(s->session, ana), 0);
    assert_true(pt_session_peer(s->session, ana, &info));
    assert_string_equal(info.name, "Ana");
    assert_int_equal(pt_session_recent_events(s->session, events, COUNT(events)), PT_RECENT_EVENTS);
    assert_int_equal(pt_session_recent_events(s->session, events, 2), 2);
    assert_string_equal(events[0].text, "room 100 began");
    assert_string_equal(events[1].text, "Ana joined as the host");
    testbed_close(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_mods_are_named_and_the_map_is_sent),
        cmocka_unit_test(a_malformed_id_is_refused_at_creation),
        cmocka_unit_test(another_protocol_is_told_both_numbers),
        cmocka_unit_test(slot_0_needs_loopback_or_the_host_token),
        cmocka_unit_test(with_no_host_token_set_an_empty_one_opens_nothing),
        cmocka_unit_test(a_returning_host_replaces_itself_in_a_full_session),
        cmocka_unit_test(the_games_step_may_answer_at_once),
        cmocka_unit_test(the_games_step_may_answer_later_and_the_slot_is_checked_again),
        cmocka_unit_test(the_games_step_has_a_deadline),
        cmocka_unit_test(a_slow_handshake_is_waited_for_and_not_blamed_on_the_port),
        cmocka_unit_test(the_peer_list_and_the_latest_events_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
