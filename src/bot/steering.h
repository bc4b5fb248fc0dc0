/* A bot's use of requests, inputs and snapshots: it asks the relay for waypoints, and steers its
 * spark to them by what the snapshots show. */
#ifndef BOT_STEERING_H
#define BOT_STEERING_H

#include "bot/config.h"
#include "bot/turn.h"
#include "peertop/exchange.h"

typedef struct pilot {
    pt_player *player; /* NULL if it has no spark */
    double behind_ms;  /* the server's clock, where it samples */
    double waypoint[2];
    bool asking;
    uint64_t ask_ms;
    double samples[PT_SAMPLE_EXTRAPOLATED + 1]; /* of each sort, since the relay last asked */
} pilot;

bool pilot_start(pilot *self, pt_player *player, const bot_config *config, pt_error *error);
void pilot_move(pilot *self, const turn *now);

#endif
