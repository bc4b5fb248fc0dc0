/* An offline agent's messages, applied to a mirror as they are written. */
#ifndef TESTS_SUPPORT_OFFLINE_MIRROR_H
#define TESTS_SUPPORT_OFFLINE_MIRROR_H

#include "agent/offline.h"
#include "mirror/traffic.h"

typedef struct offline_mirror {
    offline_config config; /* for the agent */
    int64_t now_ms;
    session_mirror *mirror;
} offline_mirror;

/* `self` must not move. Destroy the mirror after the agent. */
void offline_mirror_open(offline_mirror *self);
/* The row of traffic with this name; NULL if there is none. */
const mirror_traffic *traffic_named(const session_mirror *mirror, const char *name);

#endif
