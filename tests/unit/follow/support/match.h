/* A real ENet server and its players on the simulated network, with a follower beside the server.
 * It records what the game saw and what the follower reported, for a test to compare. */
#ifndef TESTS_UNIT_FOLLOW_MATCH_H
#define TESTS_UNIT_FOLLOW_MATCH_H

#include "base/rng.h"
#include "follow/protocol/follower.h"
#include "support/unit.h"
#include "unit/follow/support/formats.h"
#include "unit/follow/support/network.h"

enum { CHANNELS = 3, MAX_PLAYERS = 512, CONNECT_DATA = 7000 };

typedef enum vantage { BY_WRAP, BY_CAPTURE, BY_PLAYERS_CAPTURE } vantage;

typedef struct match_config {
    uint64_t seed;
    host_format format;
    path path; /* each way, for each new player */
    vantage vantage;
    size_t slots;     /* 8 by default */
    unsigned step_ms; /* 1 by default */
    bool joins_late;  /* there is no follower until match_follow() */
} match_config;

typedef struct logged_packet {
    uint32_t number; /* counts up in the order of sending; 0 for a hole */
    uint32_t size, crc;
    uint8_t channel;
    stream_delivery delivery;
} logged_packet;

typedef struct packet_log {
    logged_packet *items;
    size_t count;
} packet_log;

/* How one of the two real ends saw the connection end. */
typedef struct enet_end {
    uint64_t time_ms; /* 0 while it has not */
    uint32_t code;
} enet_end;

typedef struct player {
    ENetHost *host; /* NULL once it has crashed */
    uint16_t port, slot;
    ENetPeer *peer, *at_server; /* the second is NULL unless the server has it connected */
    bool stalled;
    enet_end end, end_at_server;
    /* Indexed by `from_player`: what the server sent reliably, and what its ENet delivered. */
    packet_log truth[2];

    /* What the follower reported. */
    packet_log seen[2];
    connection *conn;
    connection_id id; /* as it was when it opened */
    unsigned opens, ends;
    bool is_new;
    follow_end why;
    uint32_t code, silence_ms;
    uint64_t ended_ms;
    pt_link link;
} player;

typedef struct match_state {
    match_config config;
    rng random;
    ENetHost *server;
    bool server_stalled;
    player players[MAX_PLAYERS];
    size_t player_count;
    follower *follower;
    unsigned missed_pct; /* of datagrams, which the follower is not given */
    unsigned problems[FOLLOW_OTHER_COMPRESSOR + 1];
    network_observer *observer; /* a test's own, called first */
} match_state;

extern match_state match;

/* Ends any match before it. */
void match_start(match_config config);
/* Replaces the follower with a new one. */
void match_follow(void);
/* A cmocka teardown. */
int match_stop(void **state);

/* These three start to connect: from a new port, a new host on this port, or another's host. */
player *match_connect(void);
player *match_connect_from(uint16_t port);
player *match_connect_beside(const player *other);
/* Connects from a new port, and runs until the server has it. */
player *match_join(void);
/* Destroys its host, which sends nothing. */
void match_crash(player *who);
void match_set_path(const player *who, path both_ways);

void match_run(unsigned ms);
#define match_run_until(condition, limit_ms)                                                       \
    for (uint64_t deadline_ms = network_now_ms + (limit_ms); !(condition); match_run(1))           \
    require(network_now_ms < deadline_ms)
/* Runs while both ends of every connection send packets of all kinds and sizes. */
void match_play(unsigned ms);
/* Runs on perfect paths until every reliable packet has been acknowledged. */
void match_settle(void);
/* `size` is at least 4. */
void match_send(player *who, bool from_player, uint8_t channel, enet_uint32 flags, size_t size);
follow_datagram match_datagram(uint16_t port, bool from_player, const void *data, size_t size);

size_t count_packets(const packet_log *log, stream_delivery delivery, size_t least_size);
size_t count_holes(const packet_log *log);
/* The follower gave exactly what the server's ENet delivered, and all the server's reliable packets
 * once and in order. */
void assert_followed_exactly(const player *who);
/* Each reliable packet that the follower gave is a true one, and came once and in order. */
void assert_never_repeated(const player *who);
/* A new reliable packet gets through on every channel, both ways. */
void assert_channels_flow(player *who, unsigned within_ms);

#endif
