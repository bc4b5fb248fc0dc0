/* Missed datagrams never repeat a reliable packet, block a channel for ever, or leave a ghost. */
#include "unit/follow/support/match.h"

enum { RELIABLE = ENET_PACKET_FLAG_RELIABLE, UNBLOCKED_MS = 15000 };

static player *join_on_a_bad_path(uint64_t seed, vantage from)
{
    match_start((match_config){
        .seed = seed,
        .format = {.sum = seed % 2},
        .path = {.delay_ms = 20, .jitter_ms = 40, .loss_pct = 10, .duplicate_pct = 5},
        .vantage = from,
        .step_ms = 10});
    return match_join();
}

static void end_gap(void)
{
    match.missed_pct = 0;
    follower_note_gap(match.follower, network_now_ms);
}

static void assert_recovers(player *who)
{
    match_settle();
    assert_channels_flow(who, UNBLOCKED_MS);
    assert_never_repeated(who);
    assert_int_equal(who->ends, 0);
}

TEST(known_gaps)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        player *who = join_on_a_bad_path(seed, BY_WRAP);
        for (int i = 0; i < 6; i++) {
            match_play(rng_below(&match.random, 1500));
            match.missed_pct = 100;
            match_play(rng_below(&match.random, 500));
            end_gap();
        }
        match_run(seed % 2 ? 30000 : 0); /* only resends follow the gap, for a long time */
        assert_recovers(who);
    }
}

TEST(a_resend_from_far_back_is_not_repeated_after_a_gap)
{
    match_start((match_config){.path = {.delay_ms = 50}});
    player *who = match_join();
    match_run(2000);
    network_path(who->port, false)->loss_pct = 100;
    for (int i = 0; i < 1000; i++)
        match_send(who, true, 0, RELIABLE, 4);
    match_run(60);
    assert_int_equal(who->seen[true].count, 1000);
    end_gap();
    assert_recovers(who);
}

TEST(a_gap_of_more_than_half_the_sequence_numbers_is_crossed)
{
    match_start((match_config){0});
    player *who = match_join();
    assert_channels_flow(who, 100);
    match.missed_pct = 100;
    for (int i = 1; i <= 40000; i++) {
        match_send(who, true, 0, RELIABLE, 4);
        match_run(i % 30 == 0);
    }
    match_settle();
    end_gap();
    match.config.step_ms = 10;
    match_run(30000);
    assert_recovers(who);
}

TEST(a_capture_that_misses_datagrams_reports_holes)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        player *who = join_on_a_bad_path(seed, seed < 8 ? BY_CAPTURE : BY_PLAYERS_CAPTURE);
        match.missed_pct = seed % 4 < 2 ? 5 : 40;
        match_play(5000);
        match.missed_pct = 0;
        assert_recovers(who);
        for (int from_player = 0; from_player < 2; from_player++) {
            const packet_log *seen = &who->seen[from_player];
            size_t sent = count_packets(&who->truth[from_player], STREAM_RELIABLE, 0);
            size_t given = count_packets(seen, STREAM_RELIABLE, 0);
            assert_true(given > sent / 4 && (given == sent || count_holes(seen) > 0));
        }
    }
}

TEST(an_acknowledgement_shows_a_hole_at_once)
{
    match_start((match_config){.vantage = BY_CAPTURE});
    player *who = match_join();
    match_send(who, false, 0, RELIABLE, 3000);
    match.missed_pct = 100;
    enet_host_flush(match.server);
    match.missed_pct = 0;
    assert_channels_flow(who, 10);
    assert_true(count_holes(&who->seen[false]) > 0);
}

TEST(a_capture_that_misses_the_end_of_the_handshake_opens)
{
    match_start((match_config){.vantage = BY_CAPTURE});
    player *who = match_connect();
    match_run(2);
    match.missed_pct = 100;
    match_run_until(who->at_server, 10);
    match.missed_pct = 0;
    match_run(1000);
    assert_true(who->opens == 1 && who->is_new);
    assert_recovers(who);
}

TEST(missed_acknowledgements_do_not_hide_a_later_timeout)
{
    match_start((match_config){.vantage = BY_CAPTURE, .step_ms = 10});
    player *who = match_join();
    match.missed_pct = 50;
    match_play(15000);
    match.missed_pct = 0;
    match_run(7000);
    match_crash(who);
    match_run_until(!who->at_server, 35000);
    assert_int_equal(who->ends, 0);
    match_run_until(who->ends, 6000);
    assert_int_equal(who->why, FOLLOW_TIMED_OUT);
}

TEST(a_restored_connection_goes_on)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        player *who = join_on_a_bad_path(seed, BY_WRAP);
        match_play(1000);
        const connection_id id = who->conn->id;
        match.missed_pct = 100;
        match_play(3000);
        match.missed_pct = 0;
        match_follow();
        assert_non_null(follower_restore(match.follower, &id, network_now_ms));
        assert_true(who->opens == 2 && !who->is_new && who->id.connect_data == CONNECT_DATA);
        match_play(1000);
        assert_recovers(who);
    }
}

TEST(an_impossible_id_is_not_restored)
{
    static const connection_id ids[] = {{.server_slot = 4095},
                                        {.player_slot = 4095},
                                        {.server_session = 4},
                                        {.player_session = 4},
                                        {.checksum = CHECKSUM_OTHER + 1}};
    match_start((match_config){0});
    match_connect();
    for (size_t i = 0; i < COUNT(ids); i++) {
        connection_id id = ids[i];
        id.address = match_datagram(match.players[0].port, true, NULL, 0).player;
        assert_null(follower_restore(match.follower, &id, network_now_ms));
    }
}

TEST(who_came_and_went_in_a_gap_is_found_out)
{
    for (int restores = 0; restores < 2; restores++) {
        match_start((match_config){.step_ms = 10});
        player *stays = match_join();
        player *replaced = match_join();
        player *leaves = match_join();
        match.missed_pct = 100;
        enet_peer_disconnect(leaves->peer, 0);
        enet_peer_disconnect(replaced->peer, 0);
        match_run(100);
        player *comes = match_join();
        end_gap();
        if (restores)
            match_follow();
        for (const player *who = stays; restores && who <= leaves; who++)
            follower_restore(match.follower, &who->id, network_now_ms);
        match_run(8000);
        assert_true(leaves->ends == 1 && leaves->why == FOLLOW_UNSEEN);
        assert_true(replaced->ends == 1 && replaced->why == FOLLOW_UNSEEN);
        assert_true(comes->opens == 1 && !comes->is_new);
        assert_recovers(stays);
        assert_recovers(comes);
    }
}

/* The server's datagrams to the new connection have the same header as those to the old. */
TEST(a_player_that_restarted_on_its_port_in_a_gap_is_a_new_connection)
{
    match_start((match_config){.step_ms = 10});
    player *old = match_join();
    match.missed_pct = 100;
    match_crash(old);
    player *new = match_connect_from(old->port);
    match_run_until(!old->at_server, 40000);
    end_gap();
    match_run(10000);
    assert_true(old->ends == 1 && old->why == FOLLOW_UNSEEN);
    assert_recovers(new);
}

TEST(a_gap_does_not_end_a_stalled_player)
{
    match_start((match_config){.step_ms = 10});
    player *who = match_join();
    enet_peer_timeout(who->at_server, 0, 100000, 100000);
    match_run(2000);
    who->stalled = true;
    for (int i = 0; i < 4; i++) {
        match_run(11000);
        end_gap();
    }
    who->stalled = false;
    assert_recovers(who);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_gaps),
        cmocka_unit_test(a_resend_from_far_back_is_not_repeated_after_a_gap),
        cmocka_unit_test(a_gap_of_more_than_half_the_sequence_numbers_is_crossed),
        cmocka_unit_test(a_capture_that_misses_datagrams_reports_holes),
        cmocka_unit_test(an_acknowledgement_shows_a_hole_at_once),
        cmocka_unit_test(a_capture_that_misses_the_end_of_the_handshake_opens),
        cmocka_unit_test(missed_acknowledgements_do_not_hide_a_later_timeout),
        cmocka_unit_test(a_restored_connection_goes_on),
        cmocka_unit_test(an_impossible_id_is_not_restored),
        cmocka_unit_test(who_came_and_went_in_a_gap_is_found_out),
        cmocka_unit_test(a_player_that_restarted_on_its_port_in_a_gap_is_a_new_connection),
        cmocka_unit_test(a_gap_does_not_end_a_stalled_player),
    };
    return cmocka_run_group_tests(tests, NULL, match_stop);
}
