/* The arithmetic of one link's figures: samples go into one-second buckets, and each figure is
 * taken over the last few. It knows nothing of sockets or clocks. */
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

/* Zeroed, it has measured nothing. */
typedef struct link_stats {
    link_stats_second seconds[LINK_STATS_SECONDS];
    unsigned current;
    bool has_sample;
    uint16_t last_sent_time, last_rtt;
    uint32_t seen[LINK_STATS_SEEN]; /* recent acknowledgements, to notice repeats */
    bool answers_probes;
    uint8_t next_probe, oldest_probe; /* those from the oldest on are neither answered nor missed */
    uint64_t missed_probes;           /* a bit for each before the oldest, the latest lowest */
    unsigned unanswered_seconds;      /* in a row, in which the peer was heard */
    unsigned recovering_seconds;      /* to go, after a silence */
} link_stats;

link_stats_second *link_stats_now(link_stats *link);
void link_stats_acknowledged(link_stats *link, const datagram_ack *ack, uint16_t rtt_ms);
/* False while every number is in use. Add one to `next_probe` for each that is sent. */
bool link_stats_can_probe(const link_stats *link);
void link_stats_probe_answered(link_stats *link, const datagram_ack *ack, uint16_t rtt_ms);
/* Closes the current second, and returns the figures up to it. `silent` is true if the peer has
 * gone unheard for longer than a working link allows. */
pt_link link_stats_advance(link_stats *link, bool silent);

#endif
