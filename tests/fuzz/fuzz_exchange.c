/* Sends request, input and snapshot messages to a real session and a real player. */
#include "fuzz/support/harness.h"
#include "peertop/exchange.h"
#include "session/common/protocol.h"
#include "session/server/core/server_peer.h"
#include "support/testbed.h"

enum { ID = 1, TO_PLAYER = 1, WAIT = 2 };

static testbed *scene;
static int open_requests;

void fuzz_prepare(void)
{
    uint8_t space[128];
    buffer input = {0};
    for (unsigned type = PLAY_QUESTION; type <= PLAY_CLOCK; type++) {
        pt_writer writer = pt_writer_over(space, sizeof space);
        draft out = message_begin(&writer, type);
        bool asks = type <= PLAY_ANSWER;
        if (type != PLAY_WANT)
            put_uint(out, 0, ID);
        if (type == PLAY_WANT || type == PLAY_FRAME) {
            pt_write_array(put_key(out, type == PLAY_FRAME), 2);
            pt_write_uint(&writer, ID);
            pt_write_uint(&writer, 1);
        } else if (asks) {
            put_bytes(out, RPC_KEY_PAYLOAD, "ab", 2);
        } else {
            put_uint(out, 1, 2);
        }
        if (type == PLAY_INPUTS) {
            pt_write_array(put_key(out, INPUTS_ITEMS), 1);
            pt_write_bytes(&writer, "ab", 2);
        } else {
            put_uint(out, 2, ID);
        }
        if (type == PLAY_FRAME)
            put_bytes(out, FRAME_PAYLOAD, "ab", 2);
        for (unsigned side = 0; side < 2; side++) {
            append_part(&input, side | WAIT, space, writer.size);
            seed_buffer(&input);
        }
    }
}

static void handle(void *user, const pt_question *question)
{
    expect(question->payload.size <= PT_MAX_PAYLOAD);
    if (question->payload.size % 2 && user)
        pt_player_reply(user, question->id, question->payload);
    else if (question->payload.size % 2)
        pt_session_reply(scene->session, question->peer, question->id, question->payload);
}

static void done(void *user, const pt_completion *result)
{
    (void)user;
    expect(result->error && open_requests-- > 0);
}

static void take(void *user, pt_id peer, uint64_t sequence, pt_bytes input)
{
    (void)user;
    expect(sequence > 0 && input.size <= PT_MAX_INPUT);
    if (input.size == 3)
        pt_session_kick(scene->session, peer, NULL);
}

static size_t write_peer(void *user, pt_id peer, void *out)
{
    (void)user;
    memcpy(out, &peer, sizeof peer);
    return sizeof peer;
}

static test_player *begin(void)
{
    const pt_query query = {ID, .done = done};
    scene = testbed_open(1, 2);
    test_player *who = testbed_connect(scene, testbed_player_config("p"));
    pt_session_add_method(scene->session, &(pt_method){ID, PT_EITHER_WAY, handle}, NULL);
    pt_session_add_input_stream(scene->session, &(pt_input_stream){ID, take}, NULL);
    pt_session_add_snapshot_stream(scene->session, &(pt_snapshot_stream){ID, write_peer}, NULL);
    pt_player_add_method(who->player, &(pt_method){ID, PT_EITHER_WAY, handle, who->player}, NULL);
    pt_player_add_input_stream(who->player, ID, NULL);
    pt_player_add_snapshot_stream(who->player, ID, 100, NULL);
    while (!who->id)
        testbed_run(scene, TESTBED_TICK_MS);
    open_requests = 2;
    expect(pt_player_request(who->player, &query, NULL) &&
           pt_session_request(scene->session, who->id, &query, NULL) &&
           pt_player_send_input(who->player, ID, (pt_bytes){0}));
    return who;
}

void fuzz_one(bytes input)
{
    test_player *who = begin();
    for (part next; take_part(&input, &next);) {
        const server_peer *peer = server_peer_find_player(scene->session, who->id);
        if (!peer || pt_player_state(who->player) == PT_PLAYER_CLOSED)
            break;
        link_send(next.flags & TO_PLAYER ? peer->conn : who->conn, DELIVER_RELIABLE, next.body.data,
                  next.body.size);
        testbed_run(scene, next.flags & WAIT ? 3 * TESTBED_TICK_MS : 0);
        pt_sample sample = pt_player_sample(who->player, ID, pt_player_server_time(who->player));
        expect(sample.from.size <= PT_MAX_SNAPSHOT && sample.fraction >= 0);
    }
    testbed_run(scene, 2 * TESTBED_TICK_MS);
    testbed_close(scene);
    expect(open_requests == 0);
}
