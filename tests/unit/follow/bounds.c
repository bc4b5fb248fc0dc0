/* What a follower holds is bounded, and running out of room is reported as a hole. */
#include "unit/follow/support/match.h"

enum { MIB = 1 << 20, STREAM_LIMIT = 40 * MIB, FOLLOWER_LIMIT = 256 * MIB, SHARE = MIB / 4 };

/* Gives only the follower one command from this player. */
static void follow_command(const player *who, const void *command, size_t size)
{
    uint8_t data[4 + sizeof(ENetProtocol) + 1] = {0x80 | who->id.server_session << 4,
                                                  (uint8_t)who->id.server_slot};
    memcpy(data + 4, command, size);
    follow_datagram datagram = match_datagram(who->port, true, data, 4 + size);
    follower_read(match.follower, &datagram);
}

static void begin_large_packet(const player *who, uint16_t sequence, uint32_t size)
{
    const ENetProtocolSendFragment fragment = {
        .header = {.command = 0x88, .reliableSequenceNumber = ENET_HOST_TO_NET_16(sequence)},
        .startSequenceNumber = ENET_HOST_TO_NET_16(sequence),
        .fragmentCount = ENET_HOST_TO_NET_32(2),
        .totalLength = ENET_HOST_TO_NET_32(size)};
    follow_command(who, &fragment, sizeof fragment);
}

static const packet_stream *stream_of(const player *who)
{
    return &who->conn->streams[true];
}

TEST(one_player_is_limited_in_packets)
{
    match_start((match_config){0});
    const player *who = match_join();
    size_t most = 0;
    for (uint16_t counter = 1; counter < 20000; counter++) {
        const ENetProtocolSendUnreliable early = {
            .header = {.command = 7, .reliableSequenceNumber = ENET_HOST_TO_NET_16(5)},
            .unreliableSequenceNumber = ENET_HOST_TO_NET_16(counter)};
        if (!count_holes(&who->seen[true]))
            follow_command(who, &early, sizeof early);
        most = MAX(most, stream_of(who)->held_count);
    }
    assert_int_equal(most, 8192);
    assert_int_equal(count_holes(&who->seen[true]), 1);
}

TEST(one_player_is_limited_in_bytes)
{
    match_start((match_config){0});
    const player *who = match_join();
    begin_large_packet(who, 1, 32 * MIB + 1);
    assert_int_equal(stream_of(who)->held_bytes, 0);
    for (uint16_t sequence = 1; sequence < 12; sequence += 2) {
        begin_large_packet(who, sequence, 9 * MIB);
        assert_in_range(stream_of(who)->held_bytes, 0, STREAM_LIMIT);
    }
    assert_int_equal(count_holes(&who->seen[true]), 1);
}

TEST(many_players_are_limited_together_and_starve_no_other)
{
    enum { HOARDERS = 10 };
    match_start((match_config){.slots = HOARDERS + 1});
    size_t held = 0;
    for (int i = 0; i < HOARDERS; i++) {
        const player *hoarder = match_join();
        begin_large_packet(hoarder, 1, 32 * MIB - 100);
        held += stream_of(hoarder)->held_bytes;
    }
    assert_in_range(held, FOLLOWER_LIMIT - 1000, FOLLOWER_LIMIT);
    player *who = match_join();
    match_send(who, true, 0, ENET_PACKET_FLAG_RELIABLE, SHARE / 2);
    match_settle();
    assert_int_equal(who->seen[true].count, 1);
    assert_followed_exactly(who);

    enet_peer_disconnect(match.players[0].peer, 0);
    match_send(who, true, 0, ENET_PACKET_FLAG_RELIABLE, 2 * SHARE);
    match_settle();
    assert_followed_exactly(who);
}

static void ping_strangers(uint32_t count)
{
    static const uint8_t ping[] = {0x80, 0, 0, 0, 0x85, 0xFF, 0, 1};
    for (uint32_t i = 0; i < count; i++) {
        follow_datagram datagram = match_datagram(900, false, ping, sizeof ping);
        datagram.player = socket_address_from_ipv4(i, 900);
        follower_read(match.follower, &datagram);
    }
}

TEST(connections_that_never_open_are_limited_and_expire)
{
    match_start((match_config){.step_ms = 100});
    player *who = match_join();
    ping_strangers(20000);
    assert_int_equal(HASH_COUNT(who->conn), 3 * 4095);
    assert_true(match_join()->is_new);
    match_run(37000);
    assert_int_equal(HASH_COUNT(who->conn), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_player_is_limited_in_packets),
        cmocka_unit_test(one_player_is_limited_in_bytes),
        cmocka_unit_test(many_players_are_limited_together_and_starve_no_other),
        cmocka_unit_test(connections_that_never_open_are_limited_and_expire),
    };
    return cmocka_run_group_tests(tests, NULL, match_stop);
}
