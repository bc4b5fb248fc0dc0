/* A bot's use of requests, inputs and snapshots: it asks the relay for waypoints, and steers its
 * spark to them by what the snapshots show. */
#ifndef BOT_STEERING_H
#define BOT_STEERING_H

#include "bot/behaviour.h"
#include "bot/config.h"
#include "peertop/exchange.h"

typedef struct steering {
    pt_player *player; /* NULL if --streams is off */
    double behind_ms;  /* how far behind the server's clock it samples */
    double waypoint[2];
    bool request_pending;
    uint64_t next_request_ms;
    double samples[PT_SAMPLE_EXTRAPOLATED + 1]; /* counts by kind, since the relay last asked */
} steering;

bool steering_start(steering *self, pt_player *player, const bot_config *config, pt_error *error);
void steering_move(steering *self, const turn *now);

#endif
