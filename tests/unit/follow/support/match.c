#include "unit/follow/support/match.h"

#include <zlib.h>

#include "app/xalloc.h"

enum { PEERS_OF_A_PLAYER = 4, PLAY_TICK_MS = 10 };

match_state match;
static uint32_t packets_sent;
static uint64_t served_ms;

static void log_packet(packet_log *log, uint8_t channel, stream_delivery delivery,
                       const uint8_t *data, size_t size)
{
    logged_packet *added = PUSH(log->items, log->count);
    added->channel = channel;
    added->delivery = delivery;
    if (!data)
        return;
    require(size >= sizeof added->number);
    memcpy(&added->number, data, sizeof added->number);
    added->size = (uint32_t)size;
    added->crc = (uint32_t)crc32(0, data, (uInt)size);
}

static void on_opened(void *user, connection *opened, bool is_new)
{
    (void)user;
    player *who = match.players + match.player_count;
    do
        require(who-- != match.players);
    while (who->port != opened->id.address.port || who->slot != opened->id.player_slot);
    opened->user = who;
    who->conn = opened;
    who->id = opened->id;
    who->is_new = is_new;
    who->opens++;
}

static void on_packet(void *user, connection *source, bool from_player, const stream_packet *packet)
{
    (void)user;
    player *who = source->user;
    log_packet(&who->seen[from_player], packet->channel, packet->delivery, packet->data,
               packet->size);
}

static void on_figures(void *user, connection *of, const pt_link *link, uint32_t silence_ms)
{
    (void)user;
    player *who = of->user;
    who->link = *link;
    who->silence_ms = silence_ms;
}

static void on_ended(void *user, connection *ended, follow_end why, uint32_t code)
{
    (void)user;
    player *who = ended->user;
    who->conn = NULL;
    who->ends++;
    who->why = why;
    who->code = code;
    who->ended_ms = network_now_ms;
}

static void on_problem(void *user, follow_problem which, const socket_address *from)
{
    (void)user, (void)from;
    match.problems[which]++;
}

follow_datagram match_datagram(uint16_t port, bool from_player, const void *data, size_t size)
{
    return (follow_datagram){.time_us = network_now_ms * 1000,
                             .from_player = from_player,
                             .player = socket_address_from_ipv4(network_address(port).host, port),
                             .data = data,
                             .size = size};
}

static network_moment moment_seen(bool from_player)
{
    if (from_player == (match.config.vantage == BY_PLAYERS_CAPTURE))
        return NETWORK_SENT;
    return match.config.vantage == BY_WRAP ? NETWORK_READ : NETWORK_ARRIVED;
}

static void feed_follower(network_moment moment, network_datagram *datagram)
{
    bool from_player = datagram->to == SERVER_PORT;
    if (match.observer)
        match.observer(moment, datagram);
    if (!match.follower || moment != moment_seen(from_player) ||
        (match.missed_pct && rng_below(&match.random, 100) < match.missed_pct))
        return;
    follow_datagram seen = match_datagram(from_player ? datagram->from : datagram->to, from_player,
                                          datagram->data, datagram->size);
    seen.time_us = datagram->time_ms * 1000;
    follower_read(match.follower, &seen);
}

static ENetHost *create_host(uint16_t port, size_t peers)
{
    ENetAddress address = network_address(port);
    ENetHost *host = enet_host_create(&address, peers, CHANNELS, 0, 0);
    require(host);
    host->randomSeed = (enet_uint32)rng_next(&match.random);
    host_set_format(host, match.config.format);
    return host;
}

void match_follow(void)
{
    static const follow_handlers handlers = {.opened = on_opened,
                                             .packet = on_packet,
                                             .figures = on_figures,
                                             .ended = on_ended,
                                             .problem = on_problem};
    if (match.follower)
        follower_destroy(match.follower);
    for (size_t i = 0; i < match.player_count; i++)
        match.players[i].conn = NULL;
    match.follower = follower_create(
        &(follow_config){.handlers = &handlers,
                         .is_capture = match.config.vantage != BY_WRAP,
                         .may_be_player = match.config.vantage == BY_PLAYERS_CAPTURE});
}

void match_start(match_config config)
{
    match_stop(NULL);
    config.step_ms = MAX(config.step_ms, 1);
    match.config = config;
    match.random = (rng){~config.seed};
    network_reset(config.seed, feed_follower);
    match.server = create_host(SERVER_PORT, config.slots ? config.slots : 8);
    if (!config.joins_late)
        match_follow();
}

int match_stop(void **state)
{
    (void)state;
    for (player *who = match.players; who < match.players + match.player_count; who++) {
        match_crash(who);
        for (size_t i = 0; i < 2; i++) {
            free(who->truth[i].items);
            free(who->seen[i].items);
        }
    }
    if (match.follower)
        follower_destroy(match.follower);
    enet_host_destroy(match.server);
    network_reset(0, NULL);
    memset(&match, 0, sizeof match);
    packets_sent = 0;
    served_ms = 0;
    return 0;
}

/* ENet's throttle would otherwise drop most unreliable packets on a bad link, before sending. */
static void disable_throttle(ENetPeer *peer)
{
    peer->packetThrottleDeceleration = 0;
}

static player *connect_with(ENetHost *host)
{
    require(match.player_count < MAX_PLAYERS);
    ENetAddress server = network_address(SERVER_PORT);
    player *who = &match.players[match.player_count];
    who->host = host;
    who->port = host->address.port;
    who->peer =
        enet_host_connect(host, &server, CHANNELS, CONNECT_DATA + (uint32_t)match.player_count++);
    require(who->peer);
    who->peer->data = who;
    who->slot = who->peer->incomingPeerID;
    return who;
}

player *match_connect_from(uint16_t port)
{
    player *who = connect_with(create_host(port, PEERS_OF_A_PLAYER));
    match_set_path(who, match.config.path);
    return who;
}

player *match_connect(void)
{
    return match_connect_from((uint16_t)(SERVER_PORT + 1 + match.player_count));
}

player *match_connect_beside(const player *other)
{
    return connect_with(other->host);
}

player *match_join(void)
{
    player *who = match_connect();
    match_run_until(who->at_server, 60000);
    return who;
}

void match_crash(player *who)
{
    ENetHost *host = who->host;
    for (size_t i = 0; i < match.player_count; i++)
        if (match.players[i].host == host)
            match.players[i].host = NULL;
    enet_host_destroy(host);
}

void match_set_path(const player *who, path both_ways)
{
    *network_path(who->port, true) = *network_path(who->port, false) = both_ways;
}

static stream_delivery delivery_of(enet_uint32 flags)
{
    if (flags & ENET_PACKET_FLAG_RELIABLE)
        return STREAM_RELIABLE;
    return flags & ENET_PACKET_FLAG_UNSEQUENCED ? STREAM_UNSEQUENCED : STREAM_UNRELIABLE;
}

static void serve(void)
{
    served_ms = network_now_ms;
    for (ENetEvent event; enet_host_service(match.server, &event, 0) > 0;) {
        if (event.type == ENET_EVENT_TYPE_CONNECT)
            event.peer->data = &match.players[event.data - CONNECT_DATA];
        player *who = event.peer->data;
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            who->at_server = event.peer;
            disable_throttle(event.peer);
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            who->at_server = NULL;
            who->end_at_server = (enet_end){.time_ms = network_now_ms, .code = event.data};
        } else {
            log_packet(&who->truth[true], event.channelID, delivery_of(event.packet->flags),
                       event.packet->data, event.packet->dataLength);
            enet_packet_destroy(event.packet);
        }
    }
}

static void run_player(ENetHost *host)
{
    for (ENetEvent event; enet_host_service(host, &event, 0) > 0;) {
        player *who = event.peer->data;
        if (event.type == ENET_EVENT_TYPE_CONNECT)
            disable_throttle(event.peer);
        else if (event.type == ENET_EVENT_TYPE_DISCONNECT)
            who->end = (enet_end){.time_ms = network_now_ms, .code = event.data};
        else
            enet_packet_destroy(event.packet);
    }
}

void match_run(unsigned ms)
{
    for (uint64_t end_ms = network_now_ms + ms; network_now_ms < end_ms;) {
        network_advance(match.config.step_ms);
        if (!match.server_stalled)
            serve();
        for (size_t i = 0; i < match.player_count; i++)
            if (match.players[i].host && !match.players[i].stalled)
                run_player(match.players[i].host);
        if (match.follower)
            follower_advance(match.follower, network_now_ms, served_ms);
    }
}

void match_send(player *who, bool from_player, uint8_t channel, enet_uint32 flags, size_t size)
{
    ENetPeer *peer = from_player ? who->peer : who->at_server;
    if (!peer || (from_player && !who->host) || peer->state != ENET_PEER_STATE_CONNECTED)
        return;
    ENetPacket *packet = enet_packet_create(NULL, size, flags);
    uint32_t number = ++packets_sent;
    uint32_t run_length = 1 + number % 24; /* so that some compress, and some do not */
    for (size_t i = 0; i < size; i++)
        packet->data[i] = (uint8_t)((number + i / run_length) * 0x9E3779B1U >> 24);
    memcpy(packet->data, &number, sizeof number);
    if (!from_player && flags & ENET_PACKET_FLAG_RELIABLE)
        log_packet(&who->truth[false], channel, STREAM_RELIABLE, packet->data, size);
    require(enet_peer_send(peer, channel, packet) == 0);
}

static void send_any(player *who, bool from_player)
{
    static const struct {
        enet_uint32 flags;
        uint32_t most_bytes;
    } kinds[] = {{.flags = ENET_PACKET_FLAG_RELIABLE, .most_bytes = 100},
                 {.flags = ENET_PACKET_FLAG_RELIABLE, .most_bytes = 4000},
                 {.flags = ENET_PACKET_FLAG_UNSEQUENCED, .most_bytes = 100},
                 {.flags = ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT, .most_bytes = 4000},
                 {.flags = ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT, .most_bytes = 4000},
                 {.most_bytes = 100},
                 {.most_bytes = 100},
                 {.most_bytes = 10}};
    size_t kind = rng_below(&match.random, COUNT(kinds));
    uint8_t channel = (uint8_t)rng_below(&match.random, CHANNELS);
    match_send(who, from_player, channel, kinds[kind].flags,
               4 + rng_below(&match.random, kinds[kind].most_bytes));
}

void match_play(unsigned ms)
{
    for (uint64_t end_ms = network_now_ms + ms; network_now_ms < end_ms; match_run(PLAY_TICK_MS)) {
        for (size_t i = 0; i < match.player_count; i++) {
            send_any(&match.players[i], true);
            send_any(&match.players[i], false);
        }
    }
}

static bool is_sending(const ENetPeer *peer)
{
    return peer && (!enet_list_empty(&peer->outgoingCommands) ||
                    !enet_list_empty(&peer->sentReliableCommands));
}

void match_settle(void)
{
    for (size_t i = 0; i < match.player_count; i++)
        match_set_path(&match.players[i], (path){0});
    for (player *who = match.players; who < match.players + match.player_count; who++)
        match_run_until(!is_sending(who->at_server) && !(who->host && is_sending(who->peer)),
                        60000);
    match_run(match.config.path.delay_ms + match.config.path.jitter_ms + 1);
}

size_t count_packets(const packet_log *log, stream_delivery delivery, size_t least_size)
{
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++)
        count += log->items[i].number && log->items[i].delivery == delivery &&
                 log->items[i].size >= least_size;
    return count;
}

size_t count_holes(const packet_log *log)
{
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++)
        count += !log->items[i].number;
    return count;
}

static bool is_same(const logged_packet *a, const logged_packet *b)
{
    return a->number == b->number && a->size == b->size && a->crc == b->crc &&
           a->channel == b->channel && a->delivery == b->delivery;
}

static void assert_in_order(const packet_log *seen, const packet_log *truth)
{
    size_t next[CHANNELS] = {0};
    for (size_t i = 0; i < seen->count; i++) {
        const logged_packet *packet = &seen->items[i];
        if (!packet->number || packet->delivery != STREAM_RELIABLE)
            continue;
        size_t *at = &next[packet->channel];
        while (*at < truth->count && !is_same(packet, &truth->items[*at]))
            ++*at;
        if (++*at > truth->count)
            fail_msg("seed %ju: packet %u is repeated, out of order or false",
                     (uintmax_t)match.config.seed, packet->number);
    }
}

void assert_never_repeated(const player *who)
{
    assert_in_order(&who->seen[true], &who->truth[true]);
    assert_in_order(&who->seen[false], &who->truth[false]);
}

void assert_followed_exactly(const player *who)
{
    const packet_log *seen = &who->seen[true];
    const packet_log *truth = &who->truth[true];
    for (size_t i = 0; i < MIN(seen->count, truth->count); i++)
        if (!is_same(&seen->items[i], &truth->items[i]))
            fail_msg("seed %ju: the follower gave packet %u where ENet gave %u",
                     (uintmax_t)match.config.seed, seen->items[i].number, truth->items[i].number);
    assert_int_equal(seen->count, truth->count);
    assert_never_repeated(who);
    assert_int_equal(count_packets(&who->seen[false], STREAM_RELIABLE, 0), who->truth[false].count);
    assert_int_equal(count_holes(&who->seen[false]), 0);
}

static size_t count_after(const packet_log *log, uint32_t number, size_t from)
{
    size_t count = 0;
    for (size_t i = from; i < log->count; i++)
        count += log->items[i].number > number;
    return count;
}

void assert_channels_flow(player *who, unsigned within_ms)
{
    uint32_t before = packets_sent;
    size_t from[] = {who->seen[false].count, who->seen[true].count};
    for (int channel = 0; channel < CHANNELS; channel++) {
        match_send(who, true, (uint8_t)channel, ENET_PACKET_FLAG_RELIABLE, 4);
        match_send(who, false, (uint8_t)channel, ENET_PACKET_FLAG_RELIABLE, 4);
    }
    match_run_until(count_after(&who->seen[true], before, from[true]) == CHANNELS &&
                        count_after(&who->seen[false], before, from[false]) == CHANNELS,
                    within_ms);
}
