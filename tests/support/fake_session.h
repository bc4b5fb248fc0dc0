/* A fake session that feeds generated messages to a mirror, on its own clock. */
#ifndef TESTS_SUPPORT_CHATTER_H
#define TESTS_SUPPORT_CHATTER_H

#include "base/rng.h"
#include "mirror/mirror.h"

#define CHATTER_ADDRESS "192.0.2.77"
#define CHATTER_SECRET "hunter2"

typedef struct chatter {
    session_mirror *mirror;
    rng random;
    int64_t time_ms;
    uint64_t incarnation, uptime_ms, events, packets;
} chatter;

/* Simulates a new connection, to a restarted session or to the same one. */
void chatter_welcome(chatter *self, bool restarted);
void chatter_status(chatter *self, int64_t later_ms);
/* Sends a peer, and the record with the same id. */
void chatter_player(chatter *self, pt_id id);
/* Sends one random message about ids up to `ids`, or a console's own event or alert mark. */
void chatter_anything(chatter *self, uint32_t ids);

#endif
