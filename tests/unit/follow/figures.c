/* The follower's round trip, loss, traffic and silence match the link. */
#include "unit/follow/support/match.h"

#define assert_near(value, wanted, margin)                                                         \
    assert_in_range((value)*10, ((wanted) - (margin)) * 10, ((wanted) + (margin)) * 10)

TEST(the_round_trip_matches_the_link_from_each_vantage)
{
    for (unsigned i = 0; i < 6; i++) {
        match_start((match_config){.seed = i,
                                   .vantage = i / 2,
                                   .path = {.delay_ms = 50, .loss_pct = 5, .duplicate_pct = 10}});
        const player *who = match_join();
        (i % 2 ? match_play : match_run)(5000);
        assert_near(who->link.rtt_ms, 100, 0.5);
        assert_true(who->link.jitter_ms == 0);
    }
}

TEST(a_slow_server_tick_is_not_in_the_round_trip)
{
    match_start((match_config){.path = {.delay_ms = 50}});
    const player *who = match_join();
    for (int i = 0; i < 5000; i++) {
        match.server_stalled = i % 33;
        match_run(1);
    }
    assert_near(who->link.rtt_ms, 100, 0.5);
}

static void send_steadily(player *who, unsigned ms)
{
    for (unsigned i = 0; i < ms; i += 10) {
        match_send(who, false, 0, ENET_PACKET_FLAG_RELIABLE, 100);
        match_send(who, true, 0, ENET_PACKET_FLAG_RELIABLE, 300);
        match_run(10);
    }
}

TEST(loss_is_that_of_the_round_trip)
{
    static const struct {
        unsigned up, down;
        double both, margin;
    } losses[] = {{.both = 0},
                  {.up = 10, .both = 10, .margin = 2},
                  {.down = 10, .both = 10, .margin = 2},
                  {.up = 10, .down = 10, .both = 19, .margin = 3},
                  {.up = 30, .down = 30, .both = 51, .margin = 4}};
    for (size_t i = 0; i < COUNT(losses); i++) {
        match_start((match_config){.seed = i, .path = {.delay_ms = 20}, .step_ms = 2});
        player *who = match_join();
        network_path(who->port, true)->loss_pct = losses[i].up;
        network_path(who->port, false)->loss_pct = losses[i].down;
        send_steadily(who, 21000);
        assert_near(who->link.loss_pct, losses[i].both, losses[i].margin);
    }
}

TEST(reordering_and_needless_resends_are_not_loss)
{
    match_start((match_config){.path = {.delay_ms = 10, .jitter_ms = 60}, .step_ms = 2});
    player *who = match_join();
    send_steadily(who, 21000);
    assert_true(who->link.loss_pct >= 0 && who->link.loss_pct < 0.5);
    assert_near(who->link.rtt_ms, 81, 5);
    assert_near(who->link.jitter_ms, 28, 5);
}

TEST(traffic_matches_enets_count)
{
    match_start((match_config){.path = {.delay_ms = 20}});
    player *who = match_join();
    send_steadily(who, 3000);
    match.server->totalReceivedData = match.server->totalSentData = 0;
    send_steadily(who, 3000);
    assert_near(who->link.in_bytes_per_s, match.server->totalReceivedData / 3.0, 300);
    assert_near(who->link.out_bytes_per_s, match.server->totalSentData / 3.0, 100);
}

TEST(a_stall_is_silence_only_if_it_is_the_players_and_is_never_loss)
{
    match_start((match_config){.path = {.delay_ms = 20}});
    player *who = match_join();
    send_steadily(who, 2000);
    match.server_stalled = true;
    match_run(4000);
    assert_in_range(who->silence_ms, 0, 100);
    match.server_stalled = false;
    send_steadily(who, 2000);
    who->stalled = true;
    match_run(4000);
    assert_in_range(who->silence_ms, 2900, 4000);
    who->stalled = false;
    send_steadily(who, 5000);
    assert_true(who->link.loss_pct == 0);
    assert_near(who->link.rtt_ms, 40, 0.5);
}

TEST(what_a_gap_hid_is_not_loss)
{
    match_start((match_config){.path = {.delay_ms = 100}});
    player *who = match_join();
    send_steadily(who, 2000);
    match.missed_pct = 100;
    send_steadily(who, 500);
    match.missed_pct = 0;
    follower_note_gap(match.follower, network_now_ms);
    send_steadily(who, 3000);
    assert_true(who->link.loss_pct == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_round_trip_matches_the_link_from_each_vantage),
        cmocka_unit_test(a_slow_server_tick_is_not_in_the_round_trip),
        cmocka_unit_test(loss_is_that_of_the_round_trip),
        cmocka_unit_test(reordering_and_needless_resends_are_not_loss),
        cmocka_unit_test(traffic_matches_enets_count),
        cmocka_unit_test(a_stall_is_silence_only_if_it_is_the_players_and_is_never_loss),
        cmocka_unit_test(what_a_gap_hid_is_not_loss),
    };
    return cmocka_run_group_tests(tests, NULL, match_stop);
}
