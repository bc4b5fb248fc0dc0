/* Feeds datagrams of both directions to the follower, with pauses, gaps and restarts between them.
 * The seeds are real ENet matches in each format. */
#include "fuzz/support/harness.h"
#include "unit/follow/support/match.h"

/* A part's flags. The two bits above these choose the port, and the top three the pause. */
enum { FROM_PLAYER = 1, GAP = 2, RESTART = 4, PORT_SHIFT = 3, PAUSE_SHIFT = 5 };
enum { FIRST_PORT = SERVER_PORT + 1, MOST_SEED_BYTES = 3000 };

static buffer recorded;
static connection_id last_id;
static size_t open_count;

static void record(network_moment moment, network_datagram *datagram)
{
    if (moment == NETWORK_SENT && recorded.size + datagram->size < MOST_SEED_BYTES)
        append_part(&recorded, datagram->to == SERVER_PORT, datagram->data, datagram->size);
}

void fuzz_prepare(void)
{
    for (uint8_t i = 0; i < 30; i++) {
        match_start((match_config){.seed = i,
                                   .format = {.codec = i / 2 % 5, .sum = i / 10},
                                   .path = {.jitter_ms = 20, .loss_pct = 10}});
        append_part(&recorded, i % 3, NULL, 0);
        match.observer = i % 2 ? record : NULL;
        player *who = match_connect();
        who->peer->mtu = ENET_PROTOCOL_MINIMUM_MTU;
        match_run(100);
        match.observer = record;
        match_play(150);
        enet_peer_disconnect(who->peer, i);
        match_run(50);
        seed_buffer(&recorded);
    }
    match_stop(NULL);
}

static void on_opened(void *user, connection *opened, bool is_new)
{
    (void)user, (void)is_new;
    expect(!opened->user && connection_id_is_valid(&opened->id));
    opened->user = opened;
    last_id = opened->id;
    open_count++;
    uint8_t forged[FORMAT_DISCONNECT_SIZE];
    expect(connection_forge_disconnect(&opened->id, true, 1, forged) <= sizeof forged);
    connection_await_delivery(opened, 0, 4);
}

static void on_packet(void *user, connection *source, bool from_player, const stream_packet *packet)
{
    (void)user, (void)from_player;
    expect(source->user && packet->channel != DATAGRAM_CONTROL_CHANNEL);
    expect(packet->data || packet->delivery == STREAM_RELIABLE);
    if (packet->data && packet->size)
        free(exact_copy((bytes){.data = packet->data + packet->size - 1, .size = 1}));
}

static void on_figures(void *user, connection *of, const pt_link *link, uint32_t silence_ms)
{
    (void)user, (void)silence_ms;
    expect(of->user);
    expect(link->loss_pct == PT_UNKNOWN || (link->loss_pct >= 0 && link->loss_pct <= 100));
    expect(link->rtt_ms == PT_UNKNOWN || link->rtt_ms >= 0);
}

static void on_ended(void *user, connection *ended, follow_end why, uint32_t code)
{
    (void)user;
    expect(ended->user && (!code || why == FOLLOW_PLAYER_LEFT || why == FOLLOW_SERVER_CLOSED));
    ended->user = NULL;
    open_count--;
}

static void on_problem(void *user, follow_problem which, const socket_address *from)
{
    bool *reported = user;
    expect(from && (which == FOLLOW_UNANSWERED || !reported[which]));
    reported[which] = true;
}

static void follow_part(follower *self, const part *next)
{
    static const unsigned pauses_ms[] = {1, 0, 30, 600, 1100, 3100, 11000, 61000};
    network_now_ms += pauses_ms[next->flags >> PAUSE_SHIFT];
    if (next->flags & GAP)
        follower_note_gap(self, network_now_ms);
    if (next->flags & RESTART)
        follower_restore(self, &last_id, network_now_ms);
    uint8_t *data = exact_copy(next->body);
    follow_datagram datagram = match_datagram(FIRST_PORT + (next->flags >> PORT_SHIFT & 3),
                                              next->flags & FROM_PLAYER, data, next->body.size);
    connection_id id;
    if (follower_read_connect(self, &datagram, &id))
        follower_player_was_told(self, &id);
    follower_read(self, &datagram);
    follower_advance(self, network_now_ms, network_now_ms);
    free(data);
}

/* The first part's flags say where the datagrams were seen. */
void fuzz_one(bytes input)
{
    static const follow_handlers handlers = {.opened = on_opened,
                                             .packet = on_packet,
                                             .figures = on_figures,
                                             .ended = on_ended,
                                             .problem = on_problem};
    bool reported[FOLLOW_OTHER_COMPRESSOR + 1] = {0};
    part next;
    if (!take_part(&input, &next))
        return;
    network_reset(0, NULL);
    last_id = (connection_id){0};
    follower *self =
        follower_create(&(follow_config){.handlers = &handlers,
                                         .user = reported,
                                         .is_capture = next.flags % 3 != BY_WRAP,
                                         .may_be_player = next.flags % 3 == BY_PLAYERS_CAPTURE});
    while (take_part(&input, &next))
        follow_part(self, &next);
    follower_end_all(self);
    expect(open_count == 0);
    follower_destroy(self);
}
