#include "relay/spark_exchange.h"

#include <math.h>
#include <stdio.h>

#include "app/xalloc.h"
#include "coop/spark_protocol.h"

enum { QUERY_INTERVAL_MS = 2000 };

static spark *spark_of(spark_exchange *self, pt_id peer)
{
    pt_peer_info info;
    if (!pt_session_peer(self->rules->session, peer, &info) || info.slot < 0)
        return NULL;
    spark *own = &self->sparks[info.slot];
    if (own->peer != peer)
        *own = (spark){.peer = peer,
                       .next_query_ms = pt_session_time(self->rules->session) + QUERY_INTERVAL_MS};
    self->slots_used = MAX(self->slots_used, (size_t)info.slot + 1);
    return own;
}

static void on_steering(void *user, pt_id peer, uint64_t sequence, pt_bytes input)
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
    return own ? numbers_pack(out, own->position, 2).size : 0;
}

/* A downed player is refused a waypoint. */
static void on_waypoint_request(void *user, const pt_question *question)
{
    spark_exchange *self = user;
    const pt_record *record = pt_session_player_record(self->rules->session, question->peer);
    spark *own = spark_of(self, question->peer);
    if (record && !coop_is_standing(self->rules->game, record, GAME_PLAYER))
        pt_session_reject(self->rules->session, question->peer, question->id, "you are downed");
    else if (!own || own->waypoint_request)
        pt_session_reject(self->rules->session, question->peer, question->id, "one at a time");
    else
        own->waypoint_request = question->id;
}

static void send_waypoint(spark_exchange *self, spark *own)
{
    uint8_t space[2 * NUMBER_BYTES];
    double angle = pt_session_time(self->rules->session) / 1000 + (double)own->peer;
    const double position[] = {ARENA_RADIUS * cos(angle) / 2, ARENA_RADIUS * sin(angle) / 2};
    pt_session_reply(self->rules->session, own->peer, own->waypoint_request,
                     numbers_pack(space, position, 2));
    own->waypoint_request = 0;
}

static void on_smoothness(void *user, const pt_completion *answer)
{
    const spark_exchange *self = user;
    double counts[3];
    char text[128];
    if (!numbers_unpack(answer->payload, counts, COUNT(counts)))
        return;
    snprintf(text, sizeof text, "%g interpolated, %g held, %g extrapolated", counts[0], counts[1],
             counts[2]);
    pt_agent_set_peer_detail(self->rules->agent, answer->peer, "samples", pt_text(text));
}

static void query_smoothness(spark_exchange *self, spark *own)
{
    pt_query query = {.method = METHOD_SMOOTHNESS, .done = on_smoothness, .user = self};
    pt_peer_info unused;
    own->next_query_ms = pt_session_time(self->rules->session) + QUERY_INTERVAL_MS;
    if (!pt_session_request(self->rules->session, own->peer, &query, NULL) &&
        !pt_session_peer(self->rules->session, own->peer, &unused))
        own->peer = 0;
}

static void step(void *user, double seconds)
{
    spark_exchange *self = user;
    double now_ms = pt_session_time(self->rules->session);
    for (size_t slot = 0; slot < self->slots_used; slot++) {
        spark *own = &self->sparks[slot];
        if (!own->peer)
            continue;
        for (size_t axis = 0; axis < 2; axis++)
            own->position[axis] =
                MAX(-ARENA_RADIUS,
                    MIN(ARENA_RADIUS, own->position[axis] + own->velocity[axis] * seconds));
        if (own->waypoint_request)
            send_waypoint(self, own);
        if (now_ms >= own->next_query_ms)
            query_smoothness(self, own);
    }
}

void spark_exchange_start(spark_exchange *self, const game_rules *rules)
{
    pt_method waypoint = {.id = METHOD_WAYPOINT,
                          .direction = PT_TO_SESSION,
                          .handle = on_waypoint_request,
                          .user = self};
    pt_method smoothness = {.id = METHOD_SMOOTHNESS, .direction = PT_TO_PLAYER};
    pt_input_stream steering = {.id = STREAM_STEERING, .take = on_steering, .user = self};
    pt_snapshot_stream sparks = {.id = STREAM_SPARK, .write = write_spark, .user = self};
    self->rules = rules;
    bool ok = pt_session_set_pace(rules->session, &(pt_pace){.step = step, .user = self}, NULL);
    ok &= pt_session_add_method(rules->session, &waypoint, NULL);
    ok &= pt_session_add_method(rules->session, &smoothness, NULL);
    ok &= pt_session_add_input_stream(rules->session, &steering, NULL);
    ok &= pt_session_add_snapshot_stream(rules->session, &sparks, NULL);
    xcheck_ok(ok);
}
