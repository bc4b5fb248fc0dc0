/* For --congestion-seconds: a bot's simulated link gets worse and recovers, over and over. */
#ifndef BOT_CONGESTION_H
#define BOT_CONGESTION_H

#include "peertop/player.h"

typedef struct congestion {
    pt_conditions usual;
    double every_seconds; /* negative for never */
} congestion;

/* The link is as usual for two thirds of each period, and peaks in the middle of the last. */
pt_conditions congestion_at(const congestion *self, uint64_t played_ms);
/* The player must be connected. */
void congestion_update(const congestion *self, pt_player *player, uint64_t played_ms);

#endif
