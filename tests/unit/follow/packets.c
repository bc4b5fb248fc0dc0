/* The follower gives the packets that the server's ENet does, whatever the link does to them. */
#include "unit/follow/support/match.h"

enum { FRAGMENTED = 1500, RELIABLE = ENET_PACKET_FLAG_RELIABLE };

static const path bad_path = {.delay_ms = 20, .jitter_ms = 60, .loss_pct = 10, .duplicate_pct = 10};

TEST(every_kind_of_packet_matches_enet_on_a_bad_link)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        match_start((match_config){.seed = seed, .path = bad_path, .vantage = seed % 2});
        player *players[] = {match_connect(), match_connect()};
        match_play(10000);
        match_settle();
        for (size_t i = 0; i < COUNT(players); i++) {
            const packet_log *seen = &players[i]->seen[true];
            assert_followed_exactly(players[i]);
            assert_true(count_packets(seen, STREAM_RELIABLE, FRAGMENTED) > 10);
            assert_true(count_packets(seen, STREAM_UNRELIABLE, FRAGMENTED) > 10);
            assert_true(count_packets(seen, STREAM_UNSEQUENCED, 0) > 10);
        }
    }
}

/* ENet's rule for which incomplete packets it keeps matters only when many overlap. */
TEST(overlapping_unreliable_fragments_match_enet)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        match_start((match_config){.seed = seed, .path = {.jitter_ms = 25, .loss_pct = 15}});
        player *who = match_join();
        for (int i = 0; i < 3000; i++) {
            match_send(who, true, 0, ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT, i % 2 ? 1500 : 3000);
            if (i % 5 == 0)
                match_send(who, true, 0, i % 200 ? ENET_PACKET_FLAG_UNSEQUENCED : RELIABLE, 4);
            match_run(2);
        }
        match_settle();
        assert_followed_exactly(who);
        assert_true(count_packets(&who->seen[true], STREAM_UNRELIABLE, FRAGMENTED) > 100);
    }
}

TEST(sequence_numbers_wrap)
{
    match_start(
        (match_config){.path = {.delay_ms = 2, .jitter_ms = 6, .loss_pct = 2, .duplicate_pct = 5}});
    player *who = match_join();
    for (int i = 1; i <= 70000; i++) {
        match_send(who, true, 0, RELIABLE, i % 500 ? 4 : FRAGMENTED);
        match_send(who, false, 0, RELIABLE, 4);
        match_send(who, true, i % 4 ? 1 : 0, 0, 4);
        match_send(who, true, 1, 0, 4); /* when this counter runs out, ENet sends one reliably */
        match_send(who, true, 2, ENET_PACKET_FLAG_UNSEQUENCED, 4);
        if (i % 10 == 0)
            match_run(1);
    }
    match_settle();
    assert_followed_exactly(who);
    assert_int_equal(count_packets(&who->seen[true], STREAM_RELIABLE, 0), 70001);
}

static network_datagram caught;

static void catch_datagram(network_moment moment, network_datagram *datagram)
{
    if (moment == NETWORK_SENT)
        caught = *datagram;
}

/* Returns the datagram of one packet, which the server does not get. */
static network_datagram withhold(player *who, enet_uint32 flags)
{
    match_set_path(who, (path){.loss_pct = 100});
    match.observer = catch_datagram;
    match_send(who, true, 0, flags, 4);
    enet_host_flush(who->host);
    match_set_path(who, (path){0});
    return caught;
}

static void release(const network_datagram *datagram)
{
    network_send(datagram->from, datagram->to, datagram->data, datagram->size);
}

static void release_in_order(const network_datagram *datagrams, const char *order)
{
    for (; *order; order++)
        release(&datagrams[*order - '0']);
    match_run(1);
}

TEST(an_unreliable_packet_between_two_that_a_resend_releases_is_dropped)
{
    match_start((match_config){0});
    player *who = match_join();
    const network_datagram sent[] = {withhold(who, RELIABLE), withhold(who, 0),
                                     withhold(who, RELIABLE)};
    release_in_order(sent, "120");
    assert_int_equal(who->truth[true].count, 2);
    assert_followed_exactly(who);
}

TEST(an_overtaken_unreliable_packet_is_kept_if_both_wait_for_a_reliable_one)
{
    match_start((match_config){0});
    player *who = match_join();
    const network_datagram sent[] = {withhold(who, RELIABLE), withhold(who, 0), withhold(who, 0)};
    release_in_order(sent, "210");
    assert_int_equal(who->truth[true].count, 3);
    assert_followed_exactly(who);
}

/* Otherwise a player could show us one packet, and give the game another with the same number. */
TEST(commands_after_one_that_enet_refuses_are_not_read)
{
    static const struct {
        size_t size;
        uint8_t bytes[sizeof(ENetProtocolConnect)];
    } refused[] = {{.size = 6, .bytes = {0x86, CHANNELS}},
                   {.size = 8, .bytes = {0x49, 0xFF}},
                   {.size = sizeof(ENetProtocolSendFragment), .bytes = {0x88, 0, [5] = 9}},
                   {.size = sizeof(ENetProtocolSendFragment), .bytes = {0x0C, 0, [3] = 9}},
                   {.size = sizeof(ENetProtocolConnect), .bytes = {0x82, 0xFF}},
                   {.size = 4, .bytes = {0x85, 0xFF}}}; /* in a datagram with no time */
    match_start((match_config){0});
    player *who = match_join();
    for (size_t i = 0; i < COUNT(refused); i++) {
        const network_datagram real = withhold(who, RELIABLE);
        network_datagram decoy = real;
        size_t header = i + 1 < COUNT(refused) ? 4 : 2;
        decoy.data[0] &= header == 4 ? 0xFF : 0x7F;
        memcpy(decoy.data + header, refused[i].bytes, refused[i].size);
        memcpy(decoy.data + header + refused[i].size, real.data + 4, real.size - 4);
        decoy.size = header + refused[i].size + real.size - 4;
        decoy.data[decoy.size - 1] ^= 1;
        release(&decoy);
        release(&real);
        match_settle();
    }
    assert_int_equal(who->truth[true].count, COUNT(refused));
    assert_followed_exactly(who);
}

TEST(a_delivery_is_done_once_the_player_acknowledges_it)
{
    match_start((match_config){0});
    player *who = match_join();
    connection_await_delivery(who->conn, 1, 3000);
    match_send(who, false, 0, RELIABLE, 3000);
    match_send(who, false, 1, RELIABLE, 30);
    match_run(100);
    assert_int_equal(who->conn->delivery.stage, DELIVERY_UNSENT);
    who->stalled = true;
    match_send(who, false, 1, RELIABLE, 3000);
    match_run(100);
    assert_int_equal(who->conn->delivery.stage, DELIVERY_SENT);
    who->stalled = false;
    match_run(100);
    assert_int_equal(who->conn->delivery.stage, DELIVERY_DONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_packet_matches_enet_on_a_bad_link),
        cmocka_unit_test(overlapping_unreliable_fragments_match_enet),
        cmocka_unit_test(sequence_numbers_wrap),
        cmocka_unit_test(an_unreliable_packet_between_two_that_a_resend_releases_is_dropped),
        cmocka_unit_test(an_overtaken_unreliable_packet_is_kept_if_both_wait_for_a_reliable_one),
        cmocka_unit_test(commands_after_one_that_enet_refuses_are_not_read),
        cmocka_unit_test(a_delivery_is_done_once_the_player_acknowledges_it),
    };
    return cmocka_run_group_tests(tests, NULL, match_stop);
}
