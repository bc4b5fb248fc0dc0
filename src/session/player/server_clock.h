/* A player's estimate of the server's clock, from timed round trips. */
#ifndef SESSION_PLAYER_SERVER_CLOCK_H
#define SESSION_PLAYER_SERVER_CLOCK_H

#include "peertop/types.h"

enum { CLOCK_READINGS = 16 };

/* Zero it to initialise. */
typedef struct server_clock {
    struct clock_reading {
        double offset_ms;
        uint64_t rtt_ms;
    } readings[CLOCK_READINGS];
    size_t count; /* of all readings so far */
    double offset_ms, aim_ms;
    uint64_t moved_ms, ask_ms;
} server_clock;

/* Advances the estimate. True if it is time to ask the server for another reading. */
bool server_clock_update(server_clock *self, uint64_t now_ms);
void server_clock_add_reading(server_clock *self, uint64_t sent_ms, uint64_t time_ms,
                              uint64_t now_ms);
/* PT_UNKNOWN until an answer has come. */
double server_clock_read(const server_clock *self, uint64_t now_ms);

#endif
