/* The relay's side of coop/spark_protocol.h: it moves each player's spark, and serves waypoints. */
#ifndef RELAY_SPARK_EXCHANGE_H
#define RELAY_SPARK_EXCHANGE_H

#include "relay/rules.h"

typedef struct spark {
    pt_id peer; /* 0 while the slot is empty */
    double position[2], velocity[2];
    pt_id waypoint_request; /* the request to answer in the next step, or 0 */
    double next_query_ms;
} spark;

/* Zeroed, it is ready to start. */
typedef struct spark_exchange {
    const game_rules *rules;
    spark sparks[PT_MAX_PLAYERS]; /* by slot */
    size_t slots_used;
} spark_exchange;

/* Adds the methods and streams to the rules' session. */
void spark_exchange_start(spark_exchange *self, const game_rules *rules);

#endif
