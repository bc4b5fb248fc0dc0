/* The follower recognises compression and checksums untold, and writes disconnects in them. */
#include "unit/follow/support/match.h"

enum { KNOWN_CODECS = CODEC_ZSTD + 1, FORMATS = KNOWN_CODECS * 3, STRANGER = 900, CODE = 0xC0DE };

static const path lossy_path = {.delay_ms = 5, .jitter_ms = 10, .loss_pct = 5};
static const checksum_kind checksums[] = {[SUM_NONE] = CHECKSUM_NONE,
                                          [SUM_CRC32] = CHECKSUM_CRC32,
                                          [SUM_INVERTED_CRC32] = CHECKSUM_OTHER};

static host_format format_number(unsigned number)
{
    return (host_format){.codec = number % KNOWN_CODECS, .sum = number / KNOWN_CODECS % 3};
}

static void assert_no_problems(void)
{
    for (size_t i = 0; i < COUNT(match.problems); i++)
        assert_int_equal(match.problems[i], 0);
}

TEST(each_format_is_read_from_the_connect)
{
    for (unsigned i = 0; i < FORMATS; i++) {
        match_start((match_config){.seed = i, .format = format_number(i), .path = lossy_path});
        player *who = match_connect();
        match_play(1000);
        match_settle();
        assert_true(who->is_new && who->id.saw_connect && who->truth[true].count > 10);
        assert_int_equal(who->id.connect_data, CONNECT_DATA);
        assert_int_equal(who->id.checksum, checksums[match.config.format.sum]);
        assert_followed_exactly(who);
        assert_no_problems();
    }
}

static enet_uint32 constant_ping(const ENetBuffer *buffers, size_t count)
{
    (void)buffers, (void)count;
    return ENET_HOST_TO_NET_32(0x85FF0001);
}

/* Some checksums look like the start of a command. */
TEST(the_first_connect_is_read_whatever_its_checksum)
{
    for (unsigned seed = 0; seed < 300; seed++) {
        match_start((match_config){.seed = seed, .format = {.sum = SUM_CRC32}});
        player *who = match_connect();
        if (seed == 0)
            who->host->checksum = match.server->checksum = constant_ping;
        match_run(10);
        assert_true(who->is_new && who->id.saw_connect);
    }
}

TEST(each_format_is_read_from_mid_stream)
{
    for (unsigned i = 0; i < 2 * FORMATS; i++) {
        match_start((match_config){
            .seed = i, .format = format_number(i), .path = lossy_path, .joins_late = true});
        player *who = match_join();
        void (*pass)(unsigned ms) = i < FORMATS ? match_play : match_run;
        pass(200);
        match_follow();
        pass(i < FORMATS ? 500 : 3000);
        match_settle();
        require(who->conn);
        assert_true(who->opens == 1 && !who->is_new && !who->id.saw_connect);
        assert_int_equal(who->conn->id.checksum, checksums[match.config.format.sum]);
        assert_channels_flow(who, 5000);
        assert_never_repeated(who);
        assert_no_problems();
    }
}

TEST(an_unknown_compressor_is_reported_once_and_blocks_nothing)
{
    for (unsigned i = 0; i < 4; i++) {
        match_start((match_config){.seed = i,
                                   .format = {.codec = CODEC_RUNS, .sum = i % 2},
                                   .path = lossy_path,
                                   .joins_late = i / 2});
        player *who = match_join();
        if (!match.follower)
            match_follow();
        match_play(10000);
        match_settle();
        assert_int_equal(match.problems[FOLLOW_OTHER_COMPRESSOR], 1);
        assert_true(who->opens == 1 && who->ends == 0 && who->link.loss_pct == PT_UNKNOWN);
        assert_channels_flow(who, 15000);
        assert_true(count_holes(&who->seen[true]) > 0);
        assert_never_repeated(who);
    }
}

TEST(an_unknown_compressor_is_not_taken_for_the_range_coder_by_accident)
{
    match_start((match_config){.format = {.codec = CODEC_RUNS}});
    player *who = match_join();
    match_play(3000);
    uint8_t commands[8 + 40] = {0x44, 0xFF};
    memset(commands + 8, ENET_PROTOCOL_COMMAND_ACKNOWLEDGE, 40);
    uint8_t data[2 + sizeof commands] = {0x40 | who->id.player_session << 4, (uint8_t)who->slot};
    void *coder = enet_range_coder_create();
    size_t size = enet_range_coder_compress(
        coder, &(ENetBuffer){.data = commands, .dataLength = sizeof commands}, 1, sizeof commands,
        data + 2, sizeof commands);
    enet_range_coder_destroy(coder);
    assert_in_range(size, 1, sizeof commands - 1);
    follow_datagram datagram = match_datagram(who->port, false, data, 2 + size);
    follower_read(match.follower, &datagram);
    assert_int_equal(who->ends, 0);
}

static void follow(bool from_player, const void *data, size_t size)
{
    follow_datagram datagram = match_datagram(STRANGER, from_player, data, size);
    follower_read(match.follower, &datagram);
}

TEST(dtls_is_reported_once_from_a_hello_or_from_mid_stream)
{
    static const uint8_t hello[13 + 40] = {22, 0xFE, 0xFF, [12] = 40, 1};
    static const uint8_t record[13 + 40] = {23, 0xFE, 0xFD, 0, 1, [10] = 9, [12] = 40};
    match_start((match_config){0});
    follow(true, hello, sizeof hello);
    follow(true, hello, sizeof hello);
    assert_int_equal(match.problems[FOLLOW_DTLS], 1);

    match_start((match_config){0});
    follow(true, record, sizeof record);
    follow(false, record, sizeof record - 1);
    assert_no_problems();
    follow(false, record, sizeof record);
    assert_int_equal(match.problems[FOLLOW_DTLS], 1);
    assert_false(follower_has_seen_enet(match.follower));

    match_start((match_config){0});
    match_join();
    follow(true, hello, sizeof hello);
    assert_no_problems();
}

/* Random bytes in both directions, and connects in every format. */
static void follow_garbage(void)
{
    for (int i = 0; i < 300; i++) {
        uint8_t data[64];
        for (size_t j = 0; j < sizeof data; j++)
            data[j] = (uint8_t)rng_next(&match.random);
        follow(i % 2, data, rng_below(&match.random, sizeof data));
        const uint8_t plain[4 + sizeof(ENetProtocolConnect)] = {
            0x8F, 0xFF, 0, 0, 0x82, 0xFF, [23] = 1, [44] = data[0], data[1]};
        const uint8_t summed[sizeof plain + 4] = {
            0x8F, 0xFF, [8] = 0x82, 0xFF, [27] = 1, [48] = data[0], data[1]};
        if (match.config.format.sum)
            follow(true, plain, sizeof plain);
        else
            follow(true, summed, sizeof summed);
    }
}

TEST(garbage_changes_nothing)
{
    for (unsigned i = 0; i < FORMATS; i++) {
        match_start((match_config){.seed = i, .format = format_number(i)});
        follow_garbage();
        player *who = match_join();
        for (int round = 0; round < 2; round++) {
            follow_garbage();
            match_play(200);
        }
        match_settle();
        assert_true(who->opens == 1 && who->is_new && who->truth[true].count > 10);
        assert_followed_exactly(who);
        assert_no_problems();
    }
}

/* Adds bytes to a player's commands, then sums and compresses them as its ENet would. */
static void add_trailing_bytes(network_moment moment, network_datagram *datagram)
{
    const ENetHost *host = match.server;
    if (moment != NETWORK_SENT || datagram->to != SERVER_PORT)
        return;
    unsigned flags = datagram_u16(datagram->data);
    size_t header = datagram_header_size(flags, host->checksum);
    size_t size = datagram->size + 3;
    memset(datagram->data + datagram->size, 0xFF, 3);
    uint8_t compressed[sizeof datagram->data];
    ENetBuffer commands = {.data = datagram->data + header, .dataLength = size - header};
    size_t shrunk = host->compressor.context
                        ? host->compressor.compress(host->compressor.context, &commands, 1,
                                                    size - header, compressed, sizeof compressed)
                        : 0;
    datagram->data[0] |= shrunk ? ENET_PROTOCOL_HEADER_FLAG_COMPRESSED >> 8 : 0;
    if (host->checksum) {
        bool is_connect = (flags & ENET_PROTOCOL_MAXIMUM_PEER_ID) == ENET_PROTOCOL_MAXIMUM_PEER_ID;
        enet_uint32 sum = is_connect ? 0 : match.players[0].peer->connectID;
        memcpy(datagram->data + header - sizeof sum, &sum, sizeof sum);
        sum = host->checksum(&(ENetBuffer){.data = datagram->data, .dataLength = size}, 1);
        memcpy(datagram->data + header - sizeof sum, &sum, sizeof sum);
    }
    memcpy(commands.data, compressed, shrunk);
    datagram->size = shrunk ? header + shrunk : size;
}

TEST(trailing_bytes_hide_no_packet)
{
    for (unsigned i = 0; i < FORMATS; i++) {
        match_start((match_config){.seed = i, .format = format_number(i)});
        player *who = match_connect();
        match_run(1);
        match.observer = add_trailing_bytes;
        who->host->compressor.compress = NULL;
        match_play(300);
        match_settle();
        assert_true(who->is_new && who->truth[true].count > 10);
        assert_followed_exactly(who);
    }
}

static void corrupt_some(network_moment moment, network_datagram *datagram)
{
    if (moment == NETWORK_SENT && datagram->to == SERVER_PORT && !rng_below(&match.random, 4))
        datagram->data[rng_below(&match.random, (uint32_t)datagram->size)] ^= 0x42;
}

TEST(a_datagram_with_a_wrong_crc_is_dropped_as_enet_drops_it)
{
    match_start((match_config){.format = {.sum = SUM_CRC32}});
    player *who = match_join();
    match.observer = corrupt_some;
    match_play(3000);
    match_settle();
    assert_followed_exactly(who);
}

static void send_disconnect(const connection_id *id, bool to_player, uint32_t code)
{
    uint8_t data[FORMAT_DISCONNECT_SIZE];
    require(connection_can_forge(id));
    size_t size = connection_forge_disconnect(id, to_player, code, data);
    uint16_t port = id->address.port;
    network_send(to_player ? SERVER_PORT : port, to_player ? port : SERVER_PORT, data, size);
}

TEST(both_ends_accept_a_forged_disconnect)
{
    for (unsigned i = 0; i < 2 * FORMATS; i++) {
        match_start(
            (match_config){.seed = i, .format = format_number(i), .joins_late = i >= FORMATS});
        /* So that the two ends' slots and sessions all differ. */
        player *first = match_join();
        enet_peer_disconnect(match_join()->peer, 0);
        match_run(10);
        match.server->peers[2].incomingSessionID = 1;
        const player *bystander = match_join();
        player *who = match_connect_beside(first);
        match_run(10);
        if (!match.follower)
            match_follow();
        match_play(300);
        require(who->conn);
        const connection_id id = who->conn->id;
        assert_true(id.server_slot != id.player_slot && id.server_session != id.player_session);
        if (match.config.format.sum == SUM_INVERTED_CRC32) {
            assert_false(connection_can_forge(&id));
            continue;
        }
        send_disconnect(&id, true, CODE);
        send_disconnect(&id, false, CODE + 1);
        assert_false(follower_player_was_told(match.follower, &id));
        match_run(10);
        assert_int_equal(who->end.code, CODE);
        assert_int_equal(who->end_at_server.code, CODE + 1);
        assert_true(who->ends == 1 && follower_player_was_told(match.follower, &id));
        assert_true(first->conn && first->at_server && bystander->conn && bystander->at_server);
    }
}

static void refuse_connect(network_moment moment, network_datagram *datagram)
{
    if (moment != NETWORK_SENT || datagram->to != SERVER_PORT)
        return;
    follow_datagram connect = match_datagram(datagram->from, true, datagram->data, datagram->size);
    connection_id id;
    require(follower_read_connect(match.follower, &connect, &id));
    assert_int_equal(id.connect_data, CONNECT_DATA + match.player_count - 1);
    send_disconnect(&id, true, CODE);
}

TEST(a_connect_can_be_answered_with_a_forged_disconnect)
{
    for (unsigned i = 0; i < 2 * KNOWN_CODECS; i++) {
        match_start((match_config){.seed = i, .format = format_number(i)});
        player *who = match_connect();
        network_path(who->port, true)->loss_pct = 100;
        match.observer = refuse_connect;
        match_run(10);
        assert_int_equal(who->end.code, CODE);
        assert_int_equal(who->opens, 0);
    }
}

TEST(a_connect_in_another_format_is_reported_as_unanswered)
{
    for (host_sum sum = SUM_NONE; sum <= SUM_CRC32; sum++) {
        match_start((match_config){.format = {.sum = sum}, .step_ms = 5});
        match_join();
        match_play(500);
        match.config.format.sum = !sum;
        const player *who = match_connect();
        match_run(10000);
        assert_int_equal(match.problems[FOLLOW_UNANSWERED], 1);
        assert_int_equal(who->opens, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_read_from_the_connect),
        cmocka_unit_test(the_first_connect_is_read_whatever_its_checksum),
        cmocka_unit_test(each_format_is_read_from_mid_stream),
        cmocka_unit_test(an_unknown_compressor_is_reported_once_and_blocks_nothing),
        cmocka_unit_test(an_unknown_compressor_is_not_taken_for_the_range_coder_by_accident),
        cmocka_unit_test(dtls_is_reported_once_from_a_hello_or_from_mid_stream),
        cmocka_unit_test(garbage_changes_nothing),
        cmocka_unit_test(trailing_bytes_hide_no_packet),
        cmocka_unit_test(a_datagram_with_a_wrong_crc_is_dropped_as_enet_drops_it),
        cmocka_unit_test(both_ends_accept_a_forged_disconnect),
        cmocka_unit_test(a_connect_can_be_answered_with_a_forged_disconnect),
        cmocka_unit_test(a_connect_in_another_format_is_reported_as_unanswered),
    };
    return cmocka_run_group_tests(tests, NULL, match_stop);
}
