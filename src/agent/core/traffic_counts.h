/* The counters that the game adds its traffic to. tables/traffic.c turns them into rates. */
#ifndef AGENT_CORE_TRAFFIC_COUNTS_H
#define AGENT_CORE_TRAFFIC_COUNTS_H

#include "peertop/agent.h"

/* What one period, of about a second, has had. */
typedef struct traffic_count {
    uint64_t bytes[2]; /* by pt_flow */
    uint64_t updates;
} traffic_count;

typedef struct traffic_counter {
    traffic_count now;
    struct counted_row *row; /* NULL unless it has had traffic lately */
} traffic_counter;

typedef struct type_counters {
    const struct record_type *type;
    traffic_counter whole, overhead, fields[];
} type_counters;

/* A peer's messages. Its periods end when its link figures arrive. */
typedef struct peer_updates {
    uint64_t now, before;
    uint64_t began_ms, before_ms; /* when this period began, and the length of the one before */
    double per_second;            /* negative if unknown */
} peer_updates;

typedef struct traffic_counts {
    type_counters *types[PT_MAX_TYPES]; /* NULL where there is no type */
    traffic_counter kinds[PT_MAX_PACKET_KINDS];
    char *kind_names[PT_MAX_PACKET_KINDS];
    size_t kind_count, field_rows;
    pt_id last_row;
    bool counts_peers; /* the game has called pt_agent_count_peer() */
    bool started;
    uint64_t began_ms, before_ms; /* as in peer_updates */
    uint64_t link_ms;             /* when a peer's link figures last arrived */
    bool links_renewed;           /* they have begun to arrive again, after a pause */
} traffic_counts;

#endif
