#include "bot/steering.h"

#include <string.h>

#include "relay/spark_exchange.h"

enum { BEHIND_MS = 100, EXTRAPOLATE_MS = 100, WAYPOINT_EVERY_MS = 2000, NUMBERS_SPACE = 32 };

static void tell_smoothness(void *user, const pt_question *question)
{
    pilot *self = user;
    uint8_t space[NUMBERS_SPACE];
    pt_player_reply(self->player, question->id,
                    numbers_pack(space, self->samples + PT_SAMPLE_INTERPOLATED, 3));
    memset(self->samples, 0, sizeof self->samples);
}

bool pilot_start(pilot *self, pt_player *player, const bot_config *config, pt_error *error)
{
    const pt_method waypoint = {.id = METHOD_WAYPOINT, .direction = PT_TO_SESSION};
    const pt_method smoothness = {METHOD_SMOOTHNESS, PT_TO_PLAYER, tell_smoothness, self};
    if (!config->streams)
        return true;
    int64_t behind_ms = BEHIND_MS + config->latency / 2 + config->jitter;
    *self = (pilot){.player = player, .behind_ms = (double)behind_ms};
    return pt_player_add_method(player, &waypoint, error) &&
           pt_player_add_method(player, &smoothness, error) &&
           pt_player_add_input_stream(player, STREAM_STEERING, error) &&
           pt_player_add_snapshot_stream(player, STREAM_SPARK, EXTRAPOLATE_MS, error);
}

static void take_waypoint(void *user, const pt_completion *answer)
{
    pilot *self = user;
    double place[2];
    self->asking = false;
    if (numbers_unpack(answer->payload, place, 2))
        memcpy(self->waypoint, place, sizeof place);
}

static void steer(pilot *self)
{
    double time_ms = pt_player_server_time(self->player);
    pt_sample seen = pt_player_sample(self->player, STREAM_SPARK, time_ms - self->behind_ms);
    double from[2], to[2], velocity[2];
    uint8_t space[NUMBERS_SPACE];
    if (time_ms < 0 || !numbers_unpack(seen.from, from, 2) || !numbers_unpack(seen.to, to, 2))
        return;
    self->samples[seen.how]++;
    for (size_t axis = 0; axis < 2; axis++)
        velocity[axis] =
            self->waypoint[axis] - (from[axis] + (to[axis] - from[axis]) * seen.fraction);
    pt_player_send_input(self->player, STREAM_STEERING, numbers_pack(space, velocity, 2));
}

void pilot_move(pilot *self, const turn *now)
{
    const pt_query query = {METHOD_WAYPOINT, .done = take_waypoint, .user = self};
    if (!self->player)
        return;
    if (!self->asking && now->now_ms >= self->ask_ms) {
        self->ask_ms = arena_soon(now, WAYPOINT_EVERY_MS);
        self->asking = pt_player_request(self->player, &query, NULL) != 0;
    }
    steer(self);
}
