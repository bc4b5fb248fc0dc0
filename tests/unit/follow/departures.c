/* A connection ends with the right cause, soon after the server drops it and never before. */
#include "unit/follow/support/match.h"

enum { SOON_MS = 6000, CODE = 77 };

static void start(uint64_t seed, unsigned loss_pct)
{
    match_start((match_config){.seed = seed,
                               .step_ms = 10,
                               .path = {.delay_ms = 20, .jitter_ms = 20, .loss_pct = loss_pct}});
}

static void assert_ends(const player *who, follow_end why, unsigned within_ms)
{
    match_run_until(who->ends, within_ms);
    assert_int_equal(who->why, why);
    assert_int_equal(who->opens, 1);
}

static void pass(player *who, bool busy)
{
    if (busy)
        match_send(who, false, 0, rng_below(&match.random, 4) ? 0 : ENET_PACKET_FLAG_RELIABLE, 40);
    match_run(50);
}

/* Returns how long the server had been resending. */
static uint64_t run_until_dropped(player *who, bool busy)
{
    uint64_t start_ms = network_now_ms;
    while (who->at_server) {
        require(network_now_ms < start_ms + 600000);
        if (who->ends)
            fail_msg("seed %ju: it ended early, with cause %d", (uintmax_t)match.config.seed,
                     who->why);
        pass(who, busy);
    }
    return network_now_ms - start_ms;
}

TEST(a_disconnect_ends_it_with_its_code)
{
    void (*const ways[])(ENetPeer *, enet_uint32) = {enet_peer_disconnect, enet_peer_disconnect_now,
                                                     enet_peer_disconnect_later};
    for (size_t i = 0; i < 2 * COUNT(ways); i++) {
        start(i, 0);
        player *who = match_join();
        match_play(200);
        ways[i / 2](i % 2 ? who->peer : who->at_server, CODE);
        assert_ends(who, i % 2 ? FOLLOW_PLAYER_LEFT : FOLLOW_SERVER_CLOSED, 500);
        match_run(15000);
        assert_true(who->code == CODE && who->opens == 1 && who->ends == 1);
    }
}

TEST(a_crashed_player_times_out)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        start(seed, 0);
        player *who = match_join();
        match_set_path(who, (path){.delay_ms = 1 + (unsigned)seed * 10, .jitter_ms = 10});
        match_run(5000);
        match_crash(who);
        uint64_t waited_ms = run_until_dropped(who, seed % 2);
        /* A busy server has later commands too, whose resends must all be waited for. */
        assert_ends(who, FOLLOW_TIMED_OUT, SOON_MS + (seed % 2 ? (unsigned)waited_ms : 0));
    }
}

TEST(short_and_long_custom_timeouts_are_followed)
{
    static const enet_uint32 timeouts_ms[] = {1000, 20000, 90000, 200000};
    for (size_t i = 0; i < 2 * COUNT(timeouts_ms); i++) {
        start(i, 0);
        player *who = match_join();
        enet_peer_timeout(who->at_server, 0, timeouts_ms[i / 2], timeouts_ms[i / 2]);
        match_run(5000);
        match_crash(who);
        uint64_t waited_ms = run_until_dropped(who, i % 2);
        assert_ends(who, FOLLOW_TIMED_OUT, SOON_MS + (unsigned)waited_ms / (i % 2 ? 1 : 8));
    }
}

TEST(heavy_loss_ends_it_only_once_the_server_gives_up)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        start(seed, 0);
        player *who = match_join();
        if (seed % 3 == 0)
            enet_peer_timeout(who->at_server, 0, 30000, 60000);
        enet_peer_timeout(who->peer, 0, 600000, 600000);
        match_set_path(who, (path){.delay_ms = 30, .jitter_ms = 100, .loss_pct = 70});
        run_until_dropped(who, seed % 2);
        assert_ends(who, FOLLOW_TIMED_OUT, 70000);
    }
}

TEST(a_player_that_the_server_resets_is_forgotten)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        start(seed, seed < 10 ? 0 : 10);
        player *who = match_join();
        (seed % 2 ? match_play : match_run)(3000 + (unsigned)seed * 30);
        enet_peer_reset(who->at_server);
        assert_ends(who, FOLLOW_FORGOTTEN, SOON_MS + 1000);
    }
}

TEST(a_stalled_server_or_player_is_waited_for)
{
    for (uint64_t seed = 0; seed < 32; seed++) {
        start(seed, seed < 16 ? 0 : 15);
        player *who = match_join();
        enet_peer_timeout(who->at_server, 0, 300000, 300000);
        enet_peer_timeout(who->peer, 0, 300000, 300000);
        bool *stalled = seed % 2 ? &match.server_stalled : &who->stalled;
        for (int round = 0; round < 6; round++) {
            *stalled = round % 2;
            for (uint32_t left = rng_below(&match.random, 800); left; left--)
                pass(who, seed / 2 % 2 && !match.server_stalled);
        }
        assert_true(who->at_server && who->opens == 1);
        assert_int_equal(who->ends, 0);
    }
}

TEST(an_outage_in_a_players_capture_does_not_end_it)
{
    match_start((match_config){.vantage = BY_PLAYERS_CAPTURE, .step_ms = 10});
    player *who = match_join();
    enet_peer_timeout(who->at_server, 0, 30000, 0);
    enet_peer_timeout(who->peer, 0, 30000, 0);
    match_run(3000);
    match_set_path(who, (path){.loss_pct = 100});
    match_run(10000);
    match_settle();
    assert_true(who->at_server && who->ends == 0);
}

TEST(a_new_player_in_the_slot_ends_the_old_one_at_once)
{
    for (int crashed = 0; crashed < 2; crashed++) {
        start(0, 0);
        player *old = match_join();
        match_run(1000);
        if (crashed) {
            match_crash(old);
            run_until_dropped(old, false);
        } else {
            enet_peer_reset(old->at_server);
        }
        const player *new = match_join();
        assert_int_equal(new->id.server_slot, old->id.server_slot);
        assert_ends(old, crashed ? FOLLOW_TIMED_OUT : FOLLOW_FORGOTTEN, 0);
    }
}

/* The server goes on resending to the old one, with a header that can equal the new one's. */
TEST(a_player_that_restarts_on_its_port_replaces_its_connection)
{
    match_start((match_config){.format = {.sum = SUM_CRC32}, .step_ms = 10});
    player *old = match_join();
    match_play(1000);
    match_crash(old);
    match_play(200);
    player *new = match_connect_from(old->port);
    match_run_until(new->at_server, 1000);
    assert_ends(old, FOLLOW_RECONNECTED, 0);
    assert_int_equal(new->id.player_session, old->id.player_session);
    match_play(10000);
    match_settle();
    match_run(60000);
    assert_true(new->is_new &&new->opens == 1 && new->ends == 0);
    assert_followed_exactly(new);
}

TEST(a_connect_that_is_accepted_twice_opens_in_its_second_slot)
{
    start(0, 0);
    player *who = match_connect();
    network_path(who->port, false)->loss_pct = 100;
    match_run(200);
    enet_peer_reset(&match.server->peers[0]);
    network_path(who->port, false)->loss_pct = 0;
    match_run_until(who->at_server, 5000);
    match_play(500);
    match_settle();
    assert_true(who->is_new);
    assert_followed_exactly(who);
}

TEST(connections_from_one_port_are_told_apart)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        match_start((match_config){.seed = seed,
                                   .format = {.sum = seed % 2},
                                   .path = {.delay_ms = 10, .jitter_ms = 10},
                                   .joins_late = seed / 2});
        player *first = match_connect();
        player *players[] = {first, match_connect_beside(first), match_connect_beside(first)};
        match_run(100);
        if (!match.follower)
            match_follow();
        for (size_t i = 0; i < COUNT(players); i++)
            match_send(players[i], false, 0, ENET_PACKET_FLAG_RELIABLE, 4);
        match_play(2000);
        match_settle();
        for (size_t i = 0; i < COUNT(players); i++) {
            assert_int_equal(players[i]->opens, 1);
            assert_int_equal(players[i]->id.server_slot, players[i]->at_server->incomingPeerID);
            (seed / 2 ? assert_never_repeated : assert_followed_exactly)(players[i]);
        }
        enet_peer_disconnect(players[1]->peer, 0);
        assert_ends(players[1], FOLLOW_PLAYER_LEFT, 100);
        assert_true(players[0]->conn && players[2]->conn);
    }
}

TEST(idle_connections_from_one_port_that_keep_in_step_are_found)
{
    match_start((match_config){.path = {.delay_ms = 10}, .step_ms = 10, .joins_late = true});
    player *first = match_connect();
    player *second = match_connect_beside(first);
    match_run(1000);
    match_follow();
    match_run(7000);
    assert_true(first->opens == 1 && second->opens == 1);
    assert_int_equal(second->id.server_slot, second->at_server->incomingPeerID);
}

TEST(a_full_server_is_reported_once_and_a_slow_handshake_is_not)
{
    match_start((match_config){.slots = 1, .step_ms = 10});
    const player *slow = match_connect();
    network_path(slow->port, false)->loss_pct = 100;
    match_run(8000);
    match_settle();
    assert_true(slow->opens == 1 && match.problems[FOLLOW_UNANSWERED] == 0);
    const player *refused = match_connect();
    match_run(40000);
    assert_true(refused->opens == 0 && match.problems[FOLLOW_UNANSWERED] == 1);
}

TEST(closing_the_socket_ends_everyone)
{
    start(0, 0);
    const player *players[] = {match_join(), match_join()};
    follower_end_all(match.follower);
    assert_ends(players[0], FOLLOW_SOCKET_CLOSED, 0);
    assert_ends(players[1], FOLLOW_SOCKET_CLOSED, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disconnect_ends_it_with_its_code),
        cmocka_unit_test(a_crashed_player_times_out),
        cmocka_unit_test(short_and_long_custom_timeouts_are_followed),
        cmocka_unit_test(heavy_loss_ends_it_only_once_the_server_gives_up),
        cmocka_unit_test(a_player_that_the_server_resets_is_forgotten),
        cmocka_unit_test(a_stalled_server_or_player_is_waited_for),
        cmocka_unit_test(an_outage_in_a_players_capture_does_not_end_it),
        cmocka_unit_test(a_new_player_in_the_slot_ends_the_old_one_at_once),
        cmocka_unit_test(a_player_that_restarts_on_its_port_replaces_its_connection),
        cmocka_unit_test(a_connect_that_is_accepted_twice_opens_in_its_second_slot),
        cmocka_unit_test(connections_from_one_port_are_told_apart),
        cmocka_unit_test(idle_connections_from_one_port_that_keep_in_step_are_found),
        cmocka_unit_test(a_full_server_is_reported_once_and_a_slow_handshake_is_not),
        cmocka_unit_test(closing_the_socket_ends_everyone),
    };
    return cmocka_run_group_tests(tests, NULL, match_stop);
}
