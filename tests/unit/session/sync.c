/* A wrong copy is found and repaired; a slow one is never mistaken for it. */
#include "base/rng.h"
#include "session/common/outbox.h"
#include "session/common/protocol.h"
#include "support/testbed.h"

enum { WORLD = 40 };

static testbed *open_world(uint64_t seed, int records)
{
    testbed *s = testbed_open(seed, 6);
    for (int i = 0; i < records; i++)
        pt_session_add_record(s->session, THING, 0, NULL);
    return s;
}

static void run_busy(testbed *s, uint64_t duration_ms)
{
    for (uint64_t end_ms = s->now_ms + duration_ms; s->now_ms < end_ms;) {
        for (pt_id id = 1; id <= WORLD; id++)
            pt_session_write(s->session, id, COUNT_FIELD, pt_uint(s->now_ms));
        testbed_run(s, TESTBED_TICK_MS);
    }
}

TEST(sync_is_unknown_until_a_report_has_been_compared)
{
    testbed *s = testbed_open(1, 3);
    test_player *ana = testbed_join(s, "Ana");
    testbed_run(s, 2000);
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_UNKNOWN);
    pt_session_add_record(s->session, THING, 0, NULL);
    testbed_run(s, 1000);
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_OK);
    testbed_close(s);
}

TEST(a_drift_lasts_until_a_resync_while_the_world_moves)
{
    testbed *s = open_world(5, 3000);
    test_player *ana = testbed_join(s, "Ana");
    link_simulate(ana->conn, &(pt_conditions){150, 80, 20});
    testbed_run(s, 2000);
    assert_true(pt_player_corrupt(ana->player, 7, FIXED_FIELD, pt_int(9)));
    run_busy(s, 35000);
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_DIVERGED);
    assert_contains(buffer_text(&s->events),
                    "diverged: Ana diverged on Thing 7: fixed is 0 here, 9 there\n");
    assert_true(pt_session_resync(s->session, ana->id, NULL));
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_RESYNCING);
    run_busy(s, 5000);
    assert_int_equal(s->results[PT_RESYNC_CONVERGED], 1);
    assert_int_equal(ana->resyncs, 1);
    testbed_run(s, 2000);
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_OK);
    assert_true(testbed_matches(s, ana, 7));
    testbed_close(s);
}

TEST(one_mismatch_is_not_a_divergence)
{
    testbed *s = testbed_open(1, 3);
    test_player *ana = testbed_join(s, "Ana");
    pt_id thing = pt_session_add_record(s->session, THING, 0, NULL);
    testbed_run(s, 100);
    link_simulate(ana->conn, &(pt_conditions){.latency_ms = 1200});
    pt_player_corrupt(ana->player, thing, FIXED_FIELD, pt_int(9));
    testbed_run(s, 500); /* one report */
    pt_player_corrupt(ana->player, thing, FIXED_FIELD, pt_int(0));
    testbed_run(s, 4000);
    assert_null(strstr(buffer_text(&s->events), "diverged"));
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_OK);
    testbed_close(s);
}

TEST(a_resync_fails_when_the_copy_stays_wrong)
{
    testbed *s = open_world(1, WORLD);
    test_player *ana = testbed_join(s, "Ana");
    ana->buggy = true;
    pt_session_resync(s->session, ana->id, NULL);
    testbed_run(s, 100);
    assert_int_equal(s->results[PT_RESYNC_DIFFERS], 1);
    assert_int_equal(ana->resyncs, 0);
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_DIVERGED);
    testbed_close(s);
}

TEST(a_resync_is_refused_while_one_runs_and_ends_when_the_peer_leaves)
{
    pt_error error;
    testbed *s = open_world(1, WORLD);
    test_player *ana = testbed_join(s, "Ana");
    assert_true(pt_session_resync(s->session, ana->id, &error));
    assert_false(pt_session_resync(s->session, ana->id, &error));
    assert_contains(error.text, "busy");
    testbed_destroy_player(ana);
    testbed_run(s, 100);
    assert_int_equal(s->results[PT_RESYNC_PEER_LEFT], 1);
    testbed_close(s);
}

TEST(a_resync_past_its_deadline_fails_and_the_player_plays_on)
{
    testbed *s = open_world(1, 40000);
    test_player *ana = testbed_join(s, "Ana");
    testbed_run(s, 2000);
    link_simulate(ana->conn, &(pt_conditions){.latency_ms = 3000});
    pt_session_resync(s->session, ana->id, NULL);
    testbed_run(s, 30100);
    assert_int_equal(s->results[PT_RESYNC_DEADLINE], 1);
    link_simulate(ana->conn, &(pt_conditions){0});
    pt_session_write(s->session, 1, COUNT_FIELD, pt_int(5));
    testbed_run(s, 5000);
    assert_true(testbed_matches(s, ana, 1));
    assert_int_equal(s->results[PT_RESYNC_CONVERGED], 0);
    testbed_close(s);
}

TEST(a_room_change_ends_every_resync_with_one_result)
{
    testbed *s = open_world(1, 5000);
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    link_simulate(ana->conn, &(pt_conditions){.latency_ms = 400});
    link_simulate(jun->conn, &(pt_conditions){.latency_ms = 400});
    assert_int_equal(pt_session_resync_all(s->session), 2);
    assert_int_equal(pt_session_resync_all(s->session), 0);
    testbed_run(s, 300);
    pt_session_next_room(s->session);
    pt_session_write(s->session, 1, COUNT_FIELD, pt_int(5));
    testbed_run(s, 35000);
    assert_int_equal(s->results[PT_RESYNC_ROOM_CHANGED], 2);
    assert_int_equal(s->results[PT_RESYNC_CONVERGED] + s->results[PT_RESYNC_DEADLINE], 0);
    assert_true(testbed_matches(s, ana, 1));
    testbed_close(s);
}

static void corrupt_first(test_player *who, pt_id records)
{
    for (pt_id id = 1; id <= records; id++)
        assert_true(pt_player_corrupt(who->player, id, FIXED_FIELD, pt_int(17)));
}

TEST(only_the_wrong_field_differs_however_far_behind_the_player_is)
{
    testbed *s = open_world(3, WORLD);
    pt_session_write(s->session, 1, FIXED_FIELD, pt_int(20));
    test_player *ana = testbed_join(s, "Ana");
    assert_true(pt_session_simulate(s->session, ana->id, &(pt_conditions){500, 100, 10}));
    corrupt_first(ana, 1);
    run_busy(s, 8000);
    assert_int_equal(s->desync.count, 1);
    assert_int_equal(s->desync.differences, 1);
    assert_int_equal(s->desync.partial, 0);
    assert_int_equal(s->desync.here.as.integer, 20);
    assert_int_equal(s->desync.there.as.integer, 17);
    assert_int_equal(ana->resyncs, 0);
    testbed_close(s);
}

TEST(too_many_wrong_records_make_a_partial_report)
{
    testbed *s = open_world(1, WORLD);
    corrupt_first(testbed_join(s, "Ana"), WORLD);
    testbed_run(s, 2000);
    assert_int_equal(s->desync.count, 1);
    assert_int_equal(s->desync.differences, 8);
    assert_int_equal(s->desync.partial, PT_PARTIAL_TOO_MANY);
    assert_contains(buffer_text(&s->events), "; and 5 more (partial: there were too many");
    testbed_close(s);
}

/* Two wrong reports, from a player who then hears nothing. */
static testbed *start_desync_diff(void)
{
    outbox box;
    testbed *s = open_world(1, 1);
    test_player *ana = testbed_join(s, "Ana");
    outbox_open(&box, ana->conn, DELIVER_RELIABLE);
    for (int i = 0; i < 2; i++) {
        draft out = outbox_add(&box, PLAY_REPORT);
        put_uint(out, RECORD_KEY_ID, 1);
        put_uint(out, RECORD_KEY_VERSION, 1);
    }
    outbox_send(&box);
    link_simulate(ana->conn, &(pt_conditions){.loss_pct = 100});
    testbed_run(s, 100);
    assert_int_equal(s->desync.count, 0);
    return s;
}

TEST(a_report_says_when_the_player_did_not_answer)
{
    testbed *s = start_desync_diff();
    testbed_run(s, 5100);
    assert_int_equal(s->desync.count, 1);
    assert_int_equal(s->desync.partial, PT_PARTIAL_NO_ANSWER);
    assert_contains(buffer_text(&s->events), "Thing 1 at version 1, but the player did not send");
    testbed_close(s);
}

TEST(a_report_says_when_the_version_has_gone)
{
    testbed *s = start_desync_diff();
    pt_session_remove_record(s->session, 1);
    testbed_run(s, 100);
    assert_int_equal(s->desync.partial, PT_PARTIAL_VERSION_GONE);
    testbed_close(s);
}

TEST(auto_resync_repairs_a_drift_after_reporting_it_but_does_not_loop)
{
    testbed *s = open_world(1, WORLD);
    test_player *ana = testbed_join(s, "Ana");
    pt_session_set_auto_resync(s->session, true);
    corrupt_first(ana, 1);
    testbed_run(s, 2000);
    assert_int_equal(s->desync.differences, 1);
    assert_int_equal(pt_session_sync(s->session, ana->id), PT_SYNC_OK);
    assert_true(testbed_matches(s, ana, 1));
    ana->buggy = true;
    run_busy(s, 30000);
    assert_int_equal(s->results[PT_RESYNC_DIFFERS], 1);
    testbed_close(s);
}

/* ---- Everything at once ---- */

enum { CAST = 5, MOST_RECORDS = 2000 };

typedef struct chaos {
    testbed *s;
    rng random;
    pt_id last_record;
    pt_id only_observer[MOST_RECORDS + 1]; /* besides the owner; 0 for everyone */
} chaos;

/* The old connection is cut, so only the token identifies the player. */
static void reconnect(chaos *c, test_player *who, pt_player_config config)
{
    char token[PT_TOKEN_SIZE];
    pt_id old = who->id;
    memcpy(token, pt_player_resume_token(who->player), sizeof token);
    link_simulate(who->conn, &(pt_conditions){.loss_pct = 100});
    testbed_destroy_player(who);
    config.resume_token = token;
    pt_id id = testbed_join_with(c->s, config)->id;
    for (pt_id record = 1; record <= c->last_record; record++)
        if (c->only_observer[record] == old)
            c->only_observer[record] = id;
}

static void come_or_go(chaos *c, test_player *who)
{
    pt_player_config config = testbed_player_config("someone");
    config.conditions = (pt_conditions){rng_below(&c->random, 300), rng_below(&c->random, 200),
                                        rng_below(&c->random, 30)};
    if (!who->player)
        testbed_connect(c->s, config);
    else if (who != c->s->players && rng_below(&c->random, 4) == 0)
        testbed_destroy_player(who);
    else if (who->id && rng_below(&c->random, 3) == 0)
        reconnect(c, who, config);
}

static void change_something(chaos *c)
{
    pt_session *session = c->s->session;
    test_player *who = &c->s->players[rng_below(&c->random, CAST)];
    pt_id record = c->last_record - rng_below(&c->random, (uint32_t)MIN(c->last_record, 20));
    pt_value number = pt_int(rng_below(&c->random, 1000));
    uint32_t roll = rng_below(&c->random, 200);
    if (roll < 3) {
        come_or_go(c, who);
    } else if (roll < 12 && c->last_record < MOST_RECORDS) {
        c->last_record += pt_session_add_record(session, (int)(roll % 2), who->id, NULL) != 0;
    } else if (roll < 15) {
        pt_session_remove_record(session, record);
    } else if (roll < 25) {
        c->only_observer[record] = roll % 2 ? who->id : 0;
        pt_session_set_observers(session, record, c->only_observer[record] ? &who->id : NULL, 1);
    } else if (roll == 25) {
        pt_session_next_room(session);
    } else if (roll == 26) {
        pt_session_change_setting(session, (int)(record % 2), pt_int(number.as.integer % 2));
    } else if (roll < 29) {
        pt_session_resync(session, who->id, NULL);
    } else if (roll < 90 || !who->player) {
        pt_session_write(session, record, roll % 2, number);
    } else {
        pt_player_write(who->player, record, roll % 2, number);
    }
}

static void assert_converged(const chaos *c, const test_player *who)
{
    pt_session *session = c->s->session;
    size_t expected = 0;
    assert_string_equal(who->text, "");
    for (pt_id id = 1; id <= c->last_record; id++) {
        const pt_record *truth = pt_session_record(session, id);
        pt_id only = c->only_observer[id];
        if (truth && (!only || only == who->id || truth->owner == who->id)) {
            assert_true(testbed_matches(c->s, who, id));
            expected++;
        }
    }
    assert_int_equal(testbed_records_held(who), expected);
    assert_int_equal(pt_player_room(who->player), pt_session_room(session));
    assert_int_equal(pt_player_setting(who->player, LEVEL).as.integer,
                     pt_session_setting(session, LEVEL).as.integer);
}

TEST(every_copy_converges_and_no_healthy_peer_diverges)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        chaos c = {.s = testbed_open(seed, TESTBED_PLAYERS), .random = {seed}};
        testbed_join(c.s, "host");
        for (int step = 0; step < 6000; step++) {
            change_something(&c);
            if (step % 4 == 0)
                testbed_run(c.s, TESTBED_TICK_MS);
        }
        testbed_run(c.s, 8000);
        for (size_t i = 0; i < CAST; i++)
            if (c.s->players[i].player)
                assert_converged(&c, &c.s->players[i]);
        assert_null(strstr(buffer_text(&c.s->events), "diverged"));
        assert_true(c.s->results[PT_RESYNC_CONVERGED] > 0);
        assert_int_equal(c.s->results[PT_RESYNC_DIFFERS] + c.s->results[PT_RESYNC_DEADLINE], 0);
        testbed_close(c.s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sync_is_unknown_until_a_report_has_been_compared),
        cmocka_unit_test(a_drift_lasts_until_a_resync_while_the_world_moves),
        cmocka_unit_test(one_mismatch_is_not_a_divergence),
        cmocka_unit_test(a_resync_fails_when_the_copy_stays_wrong),
        cmocka_unit_test(a_resync_is_refused_while_one_runs_and_ends_when_the_peer_leaves),
        cmocka_unit_test(a_resync_past_its_deadline_fails_and_the_player_plays_on),
        cmocka_unit_test(a_room_change_ends_every_resync_with_one_result),
        cmocka_unit_test(only_the_wrong_field_differs_however_far_behind_the_player_is),
        cmocka_unit_test(too_many_wrong_records_make_a_partial_report),
        cmocka_unit_test(a_report_says_when_the_player_did_not_answer),
        cmocka_unit_test(a_report_says_when_the_version_has_gone),
        cmocka_unit_test(auto_resync_repairs_a_drift_after_reporting_it_but_does_not_loop),
        cmocka_unit_test(every_copy_converges_and_no_healthy_peer_diverges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
