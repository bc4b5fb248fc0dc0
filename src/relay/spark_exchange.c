#include "relay/spark_exchange.h"

#include <math.h>
#include <stdio.h>

#include "app/xalloc.h"
#include "relay/rules.h"

enum { NUMBER_BYTES = 9, ASK_EVERY_MS = 2000 };

pt_bytes numbers_pack(void *space, const double *numbers, size_t count)
{
    pt_writer writer = pt_writer_over(space, count * NUMBER_BYTES);
    for (size_t i = 0; i < count; i++)
        pt_write_float(&writer, (float)numbers[i]);
    return (pt_bytes){space, writer.size};
}

bool numbers_unpack(pt_bytes payload, double *numbers, size_t count)
{
    pt_reader reader = pt_reader_over(payload.data, payload.size);
    for (size_t i = 0; i < count; i++)
        reader.failed |= !isfinite(numbers[i] = pt_read_float(&reader));
    return !reader.failed && reader.size == 0;
}

static spark *spark_of(game_rules *rules, pt_id peer)
{
    pt_peer_info about;
    if (!pt_session_peer(rules->session, peer, &about) || about.slot < 0)
        return NULL;
    spark *own = &rules->offered.sparks[about.slot];
    if (own->peer != peer)
        *own = (spark){.peer = peer, .ask_ms = pt_session_time(rules->session) + ASK_EVERY_MS};
    rules->offered.slots_used = MAX(rules->offered.slots_used, (size_t)about.slot + 1);
    return own;
}

static void steer(void *user, pt_id peer, uint64_t sequence, pt_bytes input)
{
    spark *own = spark_of(user, peer);
    double velocity[2];
    (void)sequence;
    if (own && numbers_unpack(input, velocity, 2))
        for (size_t axis = 0; axis < 2; axis++)
            own->velocity[axis] = MAX(-SPARK_SPEED, MIN(SPARK_SPEED, velocity[axis]));
}

static size_t write_spark(void *user, pt_id peer, void *out)
{
    const spark *own = spark_of(user, peer);
    return own ? numbers_pack(out, own->place, 2).size : 0;
}

/* Anyone may ask, but the downed get none. */
static void ask_waypoint(void *user, const pt_question *question)
{
    game_rules *rules = user;
    const pt_record *record = pt_session_player_record(rules->session, question->peer);
    spark *own = spark_of(rules, question->peer);
    if (record && !coop_is_standing(rules->game, record, GAME_PLAYER))
        pt_session_reject(rules->session, question->peer, question->id, "you are downed");
    else if (!own || own->wants_waypoint)
        pt_session_reject(rules->session, question->peer, question->id, "one at a time");
    else
        own->wants_waypoint = question->id;
}

static void give_waypoint(game_rules *rules, spark *own)
{
    uint8_t space[2 * NUMBER_BYTES];
    double angle = pt_session_time(rules->session) / 1000 + (double)own->peer;
    const double place[] = {ARENA_RADIUS * cos(angle) / 2, ARENA_RADIUS * sin(angle) / 2};
    pt_session_reply(rules->session, own->peer, own->wants_waypoint, numbers_pack(space, place, 2));
    own->wants_waypoint = 0;
}

static void show_smoothness(void *user, const pt_completion *answer)
{
    const game_rules *rules = user;
    double counts[3];
    char text[128];
    if (!rules->agent || !numbers_unpack(answer->payload, counts, COUNT(counts)))
        return;
    snprintf(text, sizeof text, "%g interpolated, %g held, %g extrapolated", counts[0], counts[1],
             counts[2]);
    pt_agent_set_peer_detail(rules->agent, answer->peer, "samples", pt_text(text));
}

static void ask_smoothness(game_rules *rules, spark *own)
{
    pt_query query = {METHOD_SMOOTHNESS, .done = show_smoothness, .user = rules};
    pt_peer_info unused;
    own->ask_ms = pt_session_time(rules->session) + ASK_EVERY_MS;
    if (!pt_session_request(rules->session, own->peer, &query, NULL) &&
        !pt_session_peer(rules->session, own->peer, &unused))
        own->peer = 0;
}

static void step(void *user, double seconds)
{
    game_rules *rules = user;
    double now_ms = pt_session_time(rules->session);
    for (size_t slot = 0; slot < rules->offered.slots_used; slot++) {
        spark *own = &rules->offered.sparks[slot];
        if (!own->peer)
            continue;
        for (size_t axis = 0; axis < 2; axis++)
            own->place[axis] = MAX(
                -ARENA_RADIUS, MIN(ARENA_RADIUS, own->place[axis] + own->velocity[axis] * seconds));
        if (own->wants_waypoint)
            give_waypoint(rules, own);
        if (now_ms >= own->ask_ms)
            ask_smoothness(rules, own);
    }
}

void services_offer(game_rules *rules)
{
    pt_session *session = rules->session;
    if (!pt_session_set_pace(session, &(pt_pace){.step = step, .user = rules}, NULL) ||
        !pt_session_add_method(
            session, &(pt_method){METHOD_WAYPOINT, PT_TO_SESSION, ask_waypoint, rules}, NULL) ||
        !pt_session_add_method(
            session, &(pt_method){.id = METHOD_SMOOTHNESS, .direction = PT_TO_PLAYER}, NULL) ||
        !pt_session_add_input_stream(session, &(pt_input_stream){STREAM_STEERING, steer, rules},
                                     NULL) ||
        !pt_session_add_snapshot_stream(
            session, &(pt_snapshot_stream){STREAM_SPARK, write_spark, rules}, NULL))
        out_of_memory();
}
