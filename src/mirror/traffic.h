/* Where a session's bytes go. In each grouping the rows add up to the traffic in its status: what
 * the session has not attributed is a row of its own, "headers and the rest". */
#ifndef MIRROR_TRAFFIC_H
#define MIRROR_TRAFFIC_H

#include "mirror/mirror.h"

/* The ids of the rows that the session does not send. */
#define TRAFFIC_PEER_ID(peer) ((pt_id)1 << 32 | (peer))
#define TRAFFIC_REST_ID(group) ((pt_id)2 << 32 | (group))

static inline bool traffic_is_rest(const mirror_traffic *row)
{
    return row->entry.id == TRAFFIC_REST_ID(row->group);
}

/* The peer that a row is about, or 0. */
static inline pt_id traffic_peer(const mirror_traffic *row)
{
    return row->group == BY_PEER && !traffic_is_rest(row) ? (uint32_t)row->entry.id : 0;
}

/* NULL if there is none. */
const mirror_traffic *traffic_find(const session_mirror *self, pt_id id);
/* Gives each row of a grouping in turn, starting from NULL. The last is the rest; then NULL. */
const mirror_traffic *traffic_next(const session_mirror *self, traffic_group group,
                                   const mirror_traffic *after);

traffic_rates traffic_rates_of(const session_mirror *self, const mirror_traffic *row);
/* Bytes a second in both directions; negative if neither is known. */
double traffic_both_ways(traffic_rates rates);
/* A row's percentage of its grouping's bytes; negative if unknown. */
double traffic_share_pct(const session_mirror *self, const mirror_traffic *row);
/* A session can count more bytes than its links carried, as when they are compressed. The bytes of
 * every row are then multiplied by this factor, which is otherwise 1. */
double traffic_scale(const session_mirror *self, traffic_group group, pt_flow way);

/* The rest is for the files of this folder. */
bool traffic_apply(session_mirror *self, message *in);
void traffic_store_rates(session_mirror *self, mirror_traffic *row, traffic_rates rates);
void traffic_init_row(mirror_traffic *row, pt_id id, traffic_group group);
void traffic_remove(session_mirror *self, pt_id id);
void traffic_clear(session_mirror *self);
/* Moves each row's history on by some seconds. */
void traffic_sample(session_mirror *self, uint64_t seconds);

#endif
