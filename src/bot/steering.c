#include "bot/steering.h"

#include <string.h>

#include "coop/spark_protocol.h"

enum { BEHIND_MS = 100, EXTRAPOLATE_MS = 100, WAYPOINT_EVERY_MS = 2000 };

static void on_smoothness_request(void *user, const pt_question *question)
{
    steering *self = user;
    uint8_t space[3 * NUMBER_BYTES];
    pt_player_reply(self->player, question->id,
                    numbers_pack(space, self->samples + PT_SAMPLE_INTERPOLATED, 3));
    memset(self->samples, 0, sizeof self->samples);
}

bool steering_start(steering *self, pt_player *player, const bot_config *config, pt_error *error)
{
    const pt_method waypoint = {.id = METHOD_WAYPOINT, .direction = PT_TO_SESSION};
    const pt_method smoothness = {.id = METHOD_SMOOTHNESS,
                                  .direction = PT_TO_PLAYER,
                                  .handle = on_smoothness_request,
                                  .user = self};
    if (!config->streams)
        return true;
    int64_t behind_ms = BEHIND_MS + config->latency / 2 + config->jitter;
    *self = (steering){.player = player, .behind_ms = (double)behind_ms};
    if (!pt_player_add_method(player, &waypoint, error) ||
        !pt_player_add_method(player, &smoothness, error) ||
        !pt_player_add_input_stream(player, STREAM_STEERING, error))
        return false;
    return pt_player_add_snapshot_stream(player, STREAM_SPARK, EXTRAPOLATE_MS, error);
}

static void on_waypoint(void *user, const pt_completion *answer)
{
    steering *self = user;
    double place[2];
    self->request_pending = false;
    if (numbers_unpack(answer->payload, place, 2))
        memcpy(self->waypoint, place, sizeof place);
}

static void steer(steering *self)
{
    double time_ms = pt_player_server_time(self->player);
    pt_sample seen = pt_player_sample(self->player, STREAM_SPARK, time_ms - self->behind_ms);
    double from[2], to[2], velocity[2];
    uint8_t space[3 * NUMBER_BYTES];
    if (time_ms < 0 || !numbers_unpack(seen.from, from, 2) || !numbers_unpack(seen.to, to, 2))
        return;
    self->samples[seen.how]++;
    for (size_t axis = 0; axis < 2; axis++)
        velocity[axis] =
            self->waypoint[axis] - (from[axis] + (to[axis] - from[axis]) * seen.fraction);
    pt_player_send_input(self->player, STREAM_STEERING, numbers_pack(space, velocity, 2));
}

void steering_move(steering *self, const turn *now)
{
    const pt_query query = {.method = METHOD_WAYPOINT, .done = on_waypoint, .user = self};
    if (!self->player)
        return;
    if (!self->request_pending && now->now_ms >= self->next_request_ms) {
        self->next_request_ms = turn_random_time(now, WAYPOINT_EVERY_MS);
        self->request_pending = pt_player_request(self->player, &query, NULL) != 0;
    }
    steer(self);
}
