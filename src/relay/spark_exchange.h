/* The relay's requests and streams. A player steers a spark with its inputs, the relay flies it in
 * its steps, and snapshots say where it is. Every payload is a run of CBOR numbers. */
#ifndef RELAY_SPARK_EXCHANGE_H
#define RELAY_SPARK_EXCHANGE_H

#include "peertop/codec.h"
#include "peertop/exchange.h"

enum {
    METHOD_WAYPOINT = 1, /* to the relay, which answers in its next step with a place: x, z */
    METHOD_SMOOTHNESS    /* to a player: how many samples were interpolated, held, extrapolated */
};
enum { STREAM_STEERING = 1 }; /* a velocity: x, z */
enum { STREAM_SPARK = 1 };    /* a place: x, z */
enum { SPARK_SPEED = 6 };

typedef struct spark {
    pt_id peer; /* 0 while the slot has none */
    double place[2], velocity[2];
    pt_id wants_waypoint;
    double ask_ms;
} spark;

/* Zeroed, it is ready. */
typedef struct services {
    spark sparks[PT_MAX_PLAYERS]; /* by slot */
    size_t slots_used;
} services;

struct game_rules;
void services_offer(struct game_rules *rules);

/* `space` needs 9 bytes for each. */
pt_bytes numbers_pack(void *space, const double *numbers, size_t count);
/* False unless it is that many finite numbers. */
bool numbers_unpack(pt_bytes payload, double *numbers, size_t count);

#endif
