/* A bot's use of requests, inputs and snapshots. */
#ifndef BOT_PILOT_H
#define BOT_PILOT_H

#include "bot/config.h"
#include "bot/mind.h"

typedef struct pilot {
    pt_player *player;
} pilot;

bool pilot_start(pilot *self, pt_player *player, const bot_config *config, pt_error *error);
void pilot_move(pilot *self, fighter_mind *mind, const turn *now);

#endif
