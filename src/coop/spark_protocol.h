/* How the co-op game uses requests and streams. Each player steers a spark with inputs, the relay
 * moves it, and snapshots report its position. Every payload is a sequence of CBOR numbers. */
#ifndef COOP_SPARK_PROTOCOL_H
#define COOP_SPARK_PROTOCOL_H

#include "peertop/exchange.h"

enum {
    METHOD_WAYPOINT = 1, /* to the relay, which answers in its next step with a position: x, z */
    METHOD_SMOOTHNESS    /* to a player: how many samples were interpolated, held, extrapolated */
};
enum { STREAM_STEERING = 1 }; /* a velocity: x, z */
enum { STREAM_SPARK = 1 };    /* a position: x, z */
enum { SPARK_SPEED = 6, NUMBER_BYTES = 9 };

/* `space` needs NUMBER_BYTES for each number. */
pt_bytes numbers_pack(void *space, const double *numbers, size_t count);
/* False unless the payload is exactly `count` finite numbers. */
bool numbers_unpack(pt_bytes payload, double *numbers, size_t count);

#endif
