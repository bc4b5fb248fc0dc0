/* The arithmetic of one link's figures: samples go into one-second buckets, and each figure is
 * taken over the last few. It knows nothing of sockets or clocks. */
#ifndef NET_ENET_LINK_STATS_H
#define NET_ENET_LINK_STATS_H

#include "net/enet/datagram.h"

enum { GAUGE_SECONDS = 20, GAUGE_SEEN = 64 };

typedef struct gauge_second {
    uint32_t rtt_sum, rtt_count;
    uint32_t jitter_sum, jitter_count;
    uint32_t acknowledged; /* commands, each counted once */
    uint32_t resent;
    uint32_t repeated; /* second acknowledgements: the command was resent, but not lost */
    uint32_t probes_answered, probes_missed;
    uint32_t probes_late; /* answered after they had been counted as missed */
    uint32_t bytes_in, in_ms;
    uint32_t bytes_out, out_ms;
} gauge_second;

/* Zeroed, it has measured nothing. */
typedef struct gauge {
    gauge_second seconds[GAUGE_SECONDS];
    unsigned current;
    bool has_sample;
    uint16_t last_sent_time, last_rtt;
    uint32_t seen[GAUGE_SEEN]; /* recent acknowledgements, to notice repeats */
    bool answers_probes;
    uint8_t next_probe, oldest_probe; /* those from the oldest on are neither answered nor missed */
    uint64_t missed_probes;           /* a bit for each before the oldest, the latest lowest */
    unsigned unanswered_seconds;      /* in a row, in which the peer was heard */
    unsigned recovering_seconds;      /* to go, after a silence */
} gauge;

gauge_second *gauge_now(gauge *link);
void gauge_acknowledged(gauge *link, const datagram_ack *ack, uint16_t rtt_ms);
/* False while every number is in use. Add one to `next_probe` for each that is sent. */
bool gauge_can_probe(const gauge *link);
void gauge_probe_answered(gauge *link, const datagram_ack *ack, uint16_t rtt_ms);
/* Closes the current second, and returns the figures up to it. `silent` is true if the peer has
 * gone unheard for longer than a working link allows. */
pt_link gauge_advance(gauge *link, bool silent);

#endif
