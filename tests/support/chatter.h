/* A made-up session, as the messages that a console would get, on a clock of its own. */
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

/* A link is made: to a new run of the session, or to the same one again. */
void chatter_welcome(chatter *self, bool restarted);
void chatter_status(chatter *self, int64_t later_ms);
/* The peer, and the record with the same id. */
void chatter_player(chatter *self, pt_id id);
/* Any one message about the ids up to `ids`, or a note or mark of the console's own. */
void chatter_anything(chatter *self, uint32_t ids);

#endif
