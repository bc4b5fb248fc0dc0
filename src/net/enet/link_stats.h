/* Computes one link's figures. Samples go into one-second buckets, and each figure covers the last
 * few. It uses no socket or clock. */
#ifndef NET_ENET_LINK_STATS_H
#define NET_ENET_LINK_STATS_H

#include "net/enet/datagram.h"

enum { LINK_STATS_SECONDS = 20, LINK_STATS_SEEN = 64 };

typedef struct link_stats_second {
    uint32_t rtt_sum, rtt_count;
    uint32_t jitter_sum, jitter_count;
    uint32_t acknowledged; /* commands, each counted once */
    uint32_t resent;
    uint32_t repeated; /* second acknowledgements: the command was resent, but not lost */
    uint32_t probes_answered, probes_missed;
    uint32_t probes_late; /* answered after they had been counted as missed */
    uint32_t bytes_in, in_ms;
    uint32_t bytes_out, out_ms;
} link_stats_second;

/* Start with it zeroed. */
typedef struct link_stats {
    link_stats_second seconds[LINK_STATS_SECONDS];
    unsigned current;
    bool has_sample;
    uint16_t last_sent_time, last_rtt;
    uint32_t seen[LINK_STATS_SEEN]; /* recent acknowledgements, to notice repeats */
    bool answers_probes;
    uint8_t next_probe, oldest_probe; /* the probes in between are still outstanding */
    uint64_t missed_probes;           /* a bit for each earlier probe; bit 0 is the most recent */
    unsigned unanswered_seconds;      /* consecutive seconds with traffic but no answer */
    unsigned recovering_seconds;      /* seconds still to be ignored after a silence */
} link_stats;

link_stats_second *link_stats_now(link_stats *link);
void link_stats_acknowledged(link_stats *link, const datagram_ack *ack, uint16_t rtt_ms);
/* False while too many probes are outstanding. Increment `next_probe` for each one sent. */
bool link_stats_can_probe(const link_stats *link);
void link_stats_probe_answered(link_stats *link, const datagram_ack *ack, uint16_t rtt_ms);
/* Ends the current second, and returns the figures so far. `silent` is true if the peer has sent
 * nothing for longer than a working link would. */
pt_link link_stats_advance(link_stats *link, bool silent);

#endif
