/* What keeps a large session cheap: parties, the send interval, and finding a slot. */
#include "base/rng.h"
#include "session/player/state.h"
#include "session/server/join/slots.h"
#include "support/testbed.h"

enum { PLAYERS = 8, PARTY = 2, ABOVE = 4 };

static testbed *open_above(uint32_t above, size_t players)
{
    pt_session_config config = pt_session_defaults();
    config.max_peers = PLAYERS;
    config.party_size = PARTY;
    config.parties_above = above;
    testbed *s = testbed_open_heroes(1, config);
    for (size_t i = 0; i < players; i++)
        testbed_join(s, "player");
    testbed_run(s, 100);
    return s;
}

static testbed *open_with(size_t players)
{
    return open_above(ABOVE, players);
}

static pt_id hero_of(const testbed *s, size_t slot)
{
    return pt_session_player_record(s->session, s->players[slot].id)->id;
}

/* A bit for each slot whose player has a correct copy of the record. */
static unsigned observers_of(const testbed *s, pt_id record)
{
    unsigned slots = 0;
    for (const test_player *who = s->players; who < s->players + TESTBED_PLAYERS; who++)
        if (who->player && !who->reason && testbed_matches(s, who, record))
            slots |= 1U << pt_player_slot(who->player);
    return slots;
}

static void past_the_size_a_player_is_observed_by_its_party_alone(void **state)
{
    (void)state;
    testbed *s = open_with(ABOVE);
    assert_int_equal(observers_of(s, hero_of(s, 0)), 0x0f);
    for (size_t i = ABOVE; i < PLAYERS; i++)
        testbed_join(s, "player");
    testbed_run(s, 100);
    for (size_t slot = 0; slot < PLAYERS; slot++) {
        assert_int_equal(observers_of(s, hero_of(s, slot)), 3U << slot / PARTY * PARTY);
        assert_int_equal(testbed_records_held(&s->players[slot]), PARTY);
    }
    testbed_close(s);
}

static void per_room_records_are_spread_over_parties_and_the_rest_are_left_alone(void **state)
{
    (void)state;
    testbed *s = open_with(1);
    pt_id early = pt_session_add_record(s->session, PROP, s->players[0].id, NULL);
    pt_id chosen = pt_session_add_record(s->session, PROP, 0, NULL);
    pt_id lasting = pt_session_add_record(s->session, THING, 0, NULL);
    pt_session_set_observers(s->session, chosen, NULL, 0);
    for (size_t i = 1; i < 6; i++)
        testbed_join(s, "player");
    pt_id second = pt_session_add_record(s->session, PROP, 0, NULL);
    pt_id third = pt_session_add_record(s->session, PROP, 0, NULL);
    testbed_run(s, 100);
    assert_int_equal(observers_of(s, early), 0x0c | 1); /* and its owner */
    assert_int_equal(observers_of(s, second), 0x30);
    assert_int_equal(observers_of(s, third), 0x03); /* the last party is empty */
    assert_int_equal(observers_of(s, chosen), 0x3f);
    assert_int_equal(observers_of(s, lasting), 0x3f);
    testbed_close(s);
}

static void parties_merge_once_half_have_gone(void **state)
{
    (void)state;
    testbed *s = open_with(5);
    testbed_destroy_player(&s->players[1]);
    testbed_destroy_player(&s->players[2]);
    testbed_run(s, 100);
    assert_int_equal(observers_of(s, hero_of(s, 4)), 0x10);
    testbed_destroy_player(&s->players[3]);
    testbed_run(s, 100);
    assert_int_equal(observers_of(s, hero_of(s, 4)), 0x11);
    assert_int_equal(observers_of(s, hero_of(s, 0)), 0x11);
    testbed_close(s);
}

static void a_resumed_player_keeps_its_party(void **state)
{
    (void)state;
    testbed *s = open_with(PLAYERS);
    pt_id hero = hero_of(s, 5);
    pt_player_config again = testbed_player_config("again");
    again.resume_token = pt_player_resume_token(s->players[5].player);
    testbed_join_with(s, again);
    const test_player *last = testbed_join_with(s, again);
    testbed_run(s, 100);
    assert_int_equal(observers_of(s, hero), 0x30);
    assert_int_equal(testbed_records_held(last), PARTY);
    testbed_close(s);
}

static void an_empty_session_has_no_parties(void **state)
{
    (void)state;
    testbed *s = open_above(0, PLAYERS);
    pt_session_add_record(s->session, PROP, 0, NULL); /* so that the next is another party's */
    testbed_destroy_player(&s->players[0]);           /* the host, whose leaving drops the others */
    testbed_run(s, 100);
    pt_id prop = pt_session_add_record(s->session, PROP, 0, NULL);
    assert_true(testbed_matches(s, testbed_join(s, "next"), prop));
    testbed_close(s);
}

static void a_record_shown_to_everyone_is_restored_for_everyone(void **state)
{
    (void)state;
    testbed *first = open_with(1);
    pt_id chosen = pt_session_add_record(first->session, PROP, 0, NULL);
    pt_session_set_observers(first->session, chosen, NULL, 0);
    pt_session_add_record(first->session, PROP, 0, NULL);
    pt_saved *saved = pt_session_save(first->session);
    testbed_close(first);

    testbed *s = open_with(6);
    pt_id last = hero_of(s, 5);
    assert_true(pt_session_restore(s->session, saved, PT_RESTORE_ADD, NULL));
    testbed_run(s, 100);
    assert_int_equal(observers_of(s, last + 1), 0x3f);
    assert_int_equal(__builtin_popcount(observers_of(s, last + 2)), PARTY);
    pt_session_free_saved(saved);
    testbed_close(s);
}

static test_player *any_player(testbed *s, rng *random)
{
    test_player *who = &s->players[rng_below(random, PLAYERS + 1)];
    return who->player && !who->reason ? who : NULL;
}

static void reconnect(testbed *s, const test_player *who)
{
    pt_player_config again = testbed_player_config("again");
    again.resume_token = pt_player_resume_token(who->player);
    testbed_join_with(s, again);
}

static void churn(testbed *s, rng *random, bool growing)
{
    test_player *who = any_player(s, random);
    uint64_t choice = rng_below(random, 10);
    if (choice < 4 && growing)
        testbed_join(s, "player");
    else if (choice < 4 && who && who->id != pt_session_host(s->session))
        testbed_destroy_player(who);
    else if (choice == 4 && who)
        reconnect(s, who);
    else if (choice == 5 && who)
        pt_session_resync(s->session, who->id, NULL);
    else if (choice == 6)
        pt_session_add_record(s->session, PROP, who ? who->id : 0, NULL);
    else if (choice == 7)
        pt_session_set_send_interval(s->session, 50 * (uint32_t)rng_below(random, 3));
    for (const pt_record *each = pt_session_next_record(s->session, 0); each;
         each = pt_session_next_record(s->session, each->id))
        pt_session_write(s->session, each->id, COUNT_FIELD, pt_int((int64_t)s->now_ms));
    testbed_run(s, TESTBED_TICK_MS);
    for (who = s->players; who < s->players + TESTBED_PLAYERS; who++)
        if (who->reason)
            testbed_destroy_player(who);
}

static void assert_each_has_its_share(const testbed *s)
{
    const party_table *parties = &s->session->parties;
    unsigned occupied = 0;
    for (size_t slot = 0; slot < PLAYERS; slot++)
        occupied |= (unsigned)(s->session->slots[slot] != NULL) << slot;
    size_t surplus = 0;
    for (const test_player *who = s->players; who < s->players + TESTBED_PLAYERS; who++)
        surplus += who->player ? testbed_records_held(who) : 0;
    for (const server_record *each = id_map_first(&s->session->records); each;
         each = id_map_next(each)) {
        unsigned owner = each->owner ? 1U << each->owner->slot : 0;
        unsigned party = parties->formed ? 3U << PARTY * (each->audience - parties->records) : ~0U;
        unsigned observers = observers_of(s, each->entry.id);
        assert_int_equal(observers, (party | owner) & occupied);
        assert_true(each->view.type != HERO || party & owner);
        surplus -= (size_t)__builtin_popcount(observers);
    }
    assert_int_equal(surplus, 0);
}

static void copies_stay_right_while_parties_form_and_merge(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        rng random = {seed};
        testbed *s = open_with(1);
        for (int round = 0; round < 12; round++) {
            for (int i = 0; i < 40; i++)
                churn(s, &random, round % 3 == 0);
            testbed_run(s, 400);
            assert_each_has_its_share(s);
        }
        assert_contains(buffer_text(&s->events), "the parties have merged");
        assert_true(s->results[PT_RESYNC_CONVERGED] > 0);
        assert_int_equal(s->results[PT_RESYNC_DIFFERS] + s->desync.count, 0);
        testbed_close(s);
    }
}

static size_t bytes_for_a_busy_second(testbed *s)
{
    size_t before = memory_net_bytes_sent(s->net);
    for (int tick = 0; tick < 1000 / TESTBED_TICK_MS; tick++) {
        for (size_t slot = 0; slot < PLAYERS; slot++)
            pt_session_write(s->session, hero_of(s, slot), COUNT_FIELD, pt_int(tick));
        testbed_run(s, TESTBED_TICK_MS);
    }
    return memory_net_bytes_sent(s->net) - before;
}

static void a_send_interval_thins_the_traffic_and_skips_nobody(void **state)
{
    (void)state;
    testbed *s = open_with(PLAYERS);
    size_t unpaced = bytes_for_a_busy_second(s);
    pt_session_set_send_interval(s->session, 100);
    assert_in_range(bytes_for_a_busy_second(s), unpaced / 8, unpaced / 3);
    for (size_t slot = PLAYERS - 1; slot > 3; slot--) { /* some leave just before they are served */
        pt_session_kick(s->session, s->players[slot].id, NULL);
        testbed_run(s, TESTBED_TICK_MS);
    }
    testbed_run(s, 150);
    for (size_t slot = 0; slot <= 3; slot++)
        assert_int_equal(observers_of(s, hero_of(s, slot)), 3U << slot / PARTY * PARTY);
    testbed_close(s);
}

static void with_an_interval_writes_are_still_confirmed(void **state)
{
    (void)state;
    testbed *s = open_with(1);
    const test_player *host = s->players;
    pt_id records[] = {hero_of(s, 0), pt_session_add_record(s->session, THING, host->id, NULL)};
    pt_session_set_send_interval(s->session, 100);
    testbed_run(s, 200);
    for (size_t i = 0; i < COUNT(records); i++)
        assert_true(pt_player_write(host->player, records[i], COUNT_FIELD, pt_int(7)));
    testbed_run(s, 190);
    assert_int_equal(pt_player_own_record(host->player)->values[COUNT_FIELD].as.integer, 7);
    assert_null(host->player->in_flight);
    testbed_close(s);
}

static void the_lowest_free_slot_is_found_wherever_it_is(void **state)
{
    (void)state;
    static server_peer *slots[PT_MAX_PLAYERS];
    static pt_session session = {.slots = slots, .max_peers = PT_MAX_PLAYERS};
    static server_peer someone;
    for (int32_t slot = 0; slot < PT_MAX_PLAYERS; slot++)
        slots_set(&session, slot, &someone);
    assert_int_equal(slots_lowest_free(&session, 0), PT_MAX_PLAYERS);
    for (int32_t slot = 0; slot < PT_MAX_PLAYERS; slot++) {
        slots_set(&session, slot, NULL);
        assert_int_equal(slots_lowest_free(&session, 0), slot);
        assert_int_equal(slots_lowest_free(&session, 1), slot ? slot : PT_MAX_PLAYERS);
        slots_set(&session, slot, &someone);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(past_the_size_a_player_is_observed_by_its_party_alone),
        cmocka_unit_test(per_room_records_are_spread_over_parties_and_the_rest_are_left_alone),
        cmocka_unit_test(parties_merge_once_half_have_gone),
        cmocka_unit_test(a_resumed_player_keeps_its_party),
        cmocka_unit_test(an_empty_session_has_no_parties),
        cmocka_unit_test(a_record_shown_to_everyone_is_restored_for_everyone),
        cmocka_unit_test(copies_stay_right_while_parties_form_and_merge),
        cmocka_unit_test(a_send_interval_thins_the_traffic_and_skips_nobody),
        cmocka_unit_test(with_an_interval_writes_are_still_confirmed),
        cmocka_unit_test(the_lowest_free_slot_is_found_wherever_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
