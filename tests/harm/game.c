/* A small ENet game: a server, three players and their links, in one process and on one simulated
 * clock, so that the same options give the same counts.
 *
 *     game [agent] [paced] [compress] [NAME=NUMBER...]
 *
 * It prints where the server listens, and reads the port that the players' links forward to. It
 * prints each second as it begins, and at the end a line of JSON for each player. `paced` keeps the
 * clock to real time, for a run that another process takes part in. With `hold=SECOND` it waits for
 * a line on stdin at that second, and again before it exits. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "harm/seeded_link.h"
#include "peertop/agent.h"

enum {
    PLAYERS = 3,
    STEP_MS = 4,
    TICK_MS = 16,
    RELIABLE_EVERY_MS = 64 * TICK_MS,
    DELAY_MS = 30,
    PLAY_FROM_MS = 2048,
    TROUBLE_FROM_MS = 13000,
    SPIKE_MS = 2000,
    PLAY_UNTIL_MS = 22000,
    END_MS = 26000
};

static struct {
    long agent, paced, compress;
    long port, hold, seed;
    long spike;    /* ms added to the round trip for a while */
    long loss;     /* percent each way, while they play */
    long stall;    /* ms for which the first player stops */
    long simulate; /* ms that the agent adds to every link */
} options;

typedef struct received {
    unsigned unreliable, reliable;
    uint64_t delay_sum_ms;
    uint64_t enet_trace; /* a hash of the receiving end's ENet figures at every tick */
} received;

typedef struct player {
    ENetHost *host;
    ENetPeer *own_end, *server_end;
    seeded_link *link;
    received down, up;
    unsigned dropped_by_player, dropped_by_server;
} player;

static uint32_t now_ms;
static ENetHost *server;
static pt_agent *agent;
static player players[PLAYERS];

/* Overrides the C library's function, so that ENet runs on the simulated clock. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int gettimeofday(struct timeval *restrict time,
                                                        void *restrict zone)
{
    (void)zone;
    *time = (struct timeval){.tv_sec = 1000 + now_ms / 1000, .tv_usec = now_ms % 1000 * 1000L};
    return 0;
}

static void read_option(const char *word)
{
    const struct {
        const char *name;
        long *value;
    } known[] = {{"agent", &options.agent},       {"paced", &options.paced},
                 {"compress", &options.compress}, {"seed", &options.seed},
                 {"spike", &options.spike},       {"loss", &options.loss},
                 {"stall", &options.stall},       {"simulate", &options.simulate},
                 {"port", &options.port},         {"hold", &options.hold}};
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strlen(known[i].name) == length && strncmp(known[i].name, word, length) == 0) {
            *known[i].value = word[length] ? strtol(word + length + 1, NULL, 10) : 1;
            return;
        }
    }
    fprintf(stderr, "no such option: %s\n", word);
    exit(2);
}

static ENetHost *open_host(size_t peers, uint16_t port)
{
    const ENetAddress address = {.host = ENET_HOST_TO_NET_32(0x7F000001), .port = port};
    ENetHost *host = enet_host_create(&address, peers, 2, 0, 0);
    if (!host)
        abort();
    if (options.compress) {
        enet_host_compress_with_range_coder(host);
        host->checksum = enet_crc32;
    }
    return host;
}

static void open_agent(void)
{
    pt_error error;
    agent = pt_agent_create(&(pt_agent_config){.admin = "127.0.0.1:0"}, &error);
    if (!agent || !pt_agent_watch_host(agent, server)) {
        fprintf(stderr, "%s\n", agent ? "cannot watch the host" : error.text);
        exit(1);
    }
}

static void update_agent(void)
{
    pt_agent_update(agent, options.paced ? pt_now_ms() : 1 + now_ms);
}

static long read_number(void)
{
    char line[16];
    while (poll(&(struct pollfd){.events = POLLIN}, 1, TICK_MS) == 0)
        if (options.paced)
            update_agent();
    if (!fgets(line, sizeof line, stdin))
        exit(2);
    return strtol(line, NULL, 10);
}

static void play(ENetPeer *peer, uint32_t tick_ms)
{
    uint32_t packet[16] = {now_ms};
    if (!peer || tick_ms < PLAY_FROM_MS || tick_ms >= PLAY_UNTIL_MS)
        return;
    bool reliable = tick_ms % RELIABLE_EVERY_MS == 0;
    ENetPacket *sent =
        enet_packet_create(packet, sizeof packet, reliable ? ENET_PACKET_FLAG_RELIABLE : 0);
    if (enet_peer_send(peer, reliable, sent) != 0)
        enet_packet_destroy(sent);
}

static void count(received *counts, const ENetEvent *event)
{
    uint32_t sent_ms;
    memcpy(&sent_ms, event->packet->data, sizeof sent_ms);
    if (event->channelID == 1) {
        counts->reliable++;
    } else {
        counts->unreliable++;
        counts->delay_sum_ms += now_ms - sent_ms;
    }
    enet_packet_destroy(event->packet);
}

static void trace(received *counts, const ENetPeer *peer)
{
    if (!peer)
        return;
    const uint32_t figures[] = {peer->state,           peer->packetThrottle,
                                peer->roundTripTime,   peer->roundTripTimeVariance,
                                peer->lastReceiveTime, peer->earliestTimeout,
                                peer->packetsSent,     peer->packetsLost};
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        counts->enet_trace = counts->enet_trace * 1099511628211U + figures[i];
}

static void take_server_event(const ENetEvent *event)
{
    pt_id id = agent ? pt_agent_note_event(agent, event) : 0;
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        event->peer->data = &players[event->data % PLAYERS];
    player *who = event->peer->data;
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        count(&who->up, event);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        who->server_end = NULL;
        who->dropped_by_server++;
    } else {
        who->server_end = event->peer;
        if (options.simulate)
            pt_agent_simulate(agent, id, &(pt_conditions){.latency_ms = options.simulate});
    }
}

static void tick_server(void)
{
    for (player *each = players; each < players + PLAYERS; each++)
        play(each->server_end, now_ms);
    for (ENetEvent event; enet_host_service(server, &event, 0) > 0;)
        take_server_event(&event);
    for (player *each = players; each < players + PLAYERS; each++)
        trace(&each->up, each->server_end);
    update_agent();
}

static void tick_player(player *self)
{
    if (self == players && now_ms >= TROUBLE_FROM_MS && now_ms < TROUBLE_FROM_MS + options.stall)
        return;
    play(self->own_end, now_ms - now_ms % TICK_MS);
    for (ENetEvent event; enet_host_service(self->host, &event, 0) > 0;) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE)
            count(&self->down, &event);
        self->dropped_by_player += event.type == ENET_EVENT_TYPE_DISCONNECT;
    }
    trace(&self->down, self->own_end);
}

static link_conditions conditions_now(void)
{
    bool spiking = now_ms >= TROUBLE_FROM_MS && now_ms < TROUBLE_FROM_MS + SPIKE_MS;
    bool playing = now_ms >= PLAY_FROM_MS && now_ms < PLAY_UNTIL_MS;
    return (link_conditions){.delay_ms = DELAY_MS + (spiking ? options.spike / 2 : 0),
                             .loss_pct = playing ? options.loss : 0};
}

static void step(void)
{
    if (now_ms % 1000 == 0)
        printf("second %u\n", now_ms / 1000);
    if (options.hold && now_ms == options.hold * 1000)
        read_number();
    if (now_ms % TICK_MS == 0)
        tick_server();
    for (unsigned i = 0; i < PLAYERS; i++) {
        if (now_ms % TICK_MS == (i + 1) * STEP_MS)
            tick_player(&players[i]);
        seeded_link_step(players[i].link, now_ms, conditions_now());
    }
}

static void print_counts(const char *name, const received *counts)
{
    printf("\"unreliable_%s\": %u, \"reliable_%s\": %u, \"delay_%s\": %.1f, \"enet_%s\": %llu, ",
           name, counts->unreliable, name, counts->reliable, name,
           counts->unreliable ? (double)counts->delay_sum_ms / counts->unreliable : 0, name,
           (unsigned long long)counts->enet_trace);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < argc; i++)
        read_option(argv[i]);
    enet_initialize();
    server = open_host(PLAYERS, (uint16_t)options.port);
    if (options.agent)
        open_agent();
    printf("server on port %u\n", server->address.port);
    ENetAddress target = {.host = server->address.host, .port = (uint16_t)read_number()};
    for (unsigned i = 0; i < PLAYERS; i++) {
        players[i].link = seeded_link_open(target, options.seed * PLAYERS + i);
        players[i].host = open_host(1, 0);
        ENetAddress front = seeded_link_address(players[i].link);
        players[i].own_end = enet_host_connect(players[i].host, &front, 2, i);
    }

    uint64_t began_ms = pt_now_ms();
    for (; now_ms < END_MS; now_ms += STEP_MS) {
        while (options.paced && pt_now_ms() < began_ms + now_ms)
            poll(NULL, 0, 1);
        step();
    }

    for (const player *each = players; each < players + PLAYERS; each++) {
        printf("{");
        print_counts("down", &each->down);
        print_counts("up", &each->up);
        bool kept = each->server_end && !each->dropped_by_player && !each->dropped_by_server;
        printf("\"kept\": %s}\n", kept ? "true" : "false");
    }
    if (options.hold)
        read_number();
    pt_agent_destroy(agent);
    return 0;
}
