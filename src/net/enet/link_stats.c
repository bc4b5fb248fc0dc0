#include "net/enet/link_stats.h"

#include <math.h>
#include <stdlib.h>

#include "base/util.h"

enum {
    RTT_SECONDS = 3,
    JITTER_SECONDS = 5,
    TRAFFIC_SECONDS = 2,
    LEAST_LOSS_SAMPLES = 15, /* with fewer, one lost datagram would look like a bad link */
    ENOUGH_PROBES = 200,
    LEAST_TRAFFIC_MS = 500,
    PROBE_TIMEOUT_SECONDS = 3,
    RECOVERY_SECONDS = 2
};

link_stats_second *link_stats_now(link_stats *link)
{
    return &link->seconds[link->current];
}

static void add_round_trip(link_stats *link, const datagram_ack *ack, uint16_t rtt_ms)
{
    /* Commands that were sent together count as one sample. */
    if (link->has_sample && ack->sent_time == link->last_sent_time)
        return;
    link_stats_second *second = link_stats_now(link);
    second->rtt_sum += rtt_ms;
    second->rtt_count++;
    if (link->has_sample) {
        second->jitter_sum += (uint32_t)abs(rtt_ms - link->last_rtt);
        second->jitter_count++;
    }
    link->has_sample = true;
    link->last_sent_time = ack->sent_time;
    link->last_rtt = rtt_ms;
}

void link_stats_acknowledged(link_stats *link, const datagram_ack *ack, uint16_t rtt_ms)
{
    link_stats_second *second = link_stats_now(link);
    uint32_t key = 1U << 24 | (uint32_t)ack->channel << 16 | ack->sequence;
    uint32_t *seen = &link->seen[(ack->sequence + ack->channel * 23U) % LINK_STATS_SEEN];
    if (*seen == key)
        second->repeated++;
    else
        second->acknowledged++;
    *seen = key;
    add_round_trip(link, ack, rtt_ms);
}

static uint8_t outstanding_probes(const link_stats *link)
{
    return (uint8_t)(link->next_probe - link->oldest_probe);
}

bool link_stats_can_probe(const link_stats *link)
{
    return outstanding_probes(link) < UINT8_MAX - 64;
}

/* Not `counted` if the peer has never answered a probe: its ENet may simply ignore them. */
static void miss_probes_before(link_stats *link, uint8_t number, bool counted)
{
    for (; link->oldest_probe != number; link->oldest_probe++) {
        link->missed_probes = link->missed_probes << 1 | counted;
        link_stats_now(link)->probes_missed += counted;
    }
}

/* A probe counts as missed once a later one is answered, so a stalled peer loses none. */
void link_stats_probe_answered(link_stats *link, const datagram_ack *ack, uint16_t rtt_ms)
{
    uint8_t number = (uint8_t)ack->sequence;
    uint8_t age = (uint8_t)(link->oldest_probe - 1 - number);
    link->answers_probes = true;
    link->unanswered_seconds = 0;
    add_round_trip(link, ack, rtt_ms);
    if ((uint8_t)(number - link->oldest_probe) < outstanding_probes(link)) {
        miss_probes_before(link, number, true);
        link->oldest_probe++;
        link->missed_probes <<= 1;
        link_stats_now(link)->probes_answered++;
    } else if (age < 64 && link->missed_probes >> age & 1) {
        link->missed_probes &= ~((uint64_t)1 << age);
        link_stats_now(link)->probes_late++;
    }
}

static double ratio(double total, double count, double least_count, double steps_per_unit)
{
    return count < least_count ? PT_UNKNOWN
                               : round(total / count * steps_per_unit) / steps_per_unit;
}

/* ENet's resends are a rougher guide than probes, so they count only while probes are few. */
static double loss_pct(const link_stats_second *sum)
{
    uint32_t sent = sum->probes_answered + sum->probes_missed;
    uint32_t lost = sum->probes_missed - MIN(sum->probes_missed, sum->probes_late);
    if (sent < ENOUGH_PROBES) {
        sent += sum->acknowledged + sum->resent;
        lost += sum->resent - MIN(sum->resent, sum->repeated);
    }
    return ratio(100.0 * lost, sent, LEAST_LOSS_SAMPLES, 10);
}

static pt_link figures(const link_stats *link)
{
    link_stats_second sum = {0};
    for (unsigned age = 0; age < LINK_STATS_SECONDS; age++) {
        const link_stats_second *second =
            &link->seconds[(link->current + LINK_STATS_SECONDS - age) % LINK_STATS_SECONDS];
        sum.acknowledged += second->acknowledged;
        sum.resent += second->resent;
        sum.repeated += second->repeated;
        sum.probes_answered += second->probes_answered;
        sum.probes_missed += second->probes_missed;
        sum.probes_late += second->probes_late;
        if (age < JITTER_SECONDS) {
            sum.jitter_sum += second->jitter_sum;
            sum.jitter_count += second->jitter_count;
        }
        if (age < RTT_SECONDS) {
            sum.rtt_sum += second->rtt_sum;
            sum.rtt_count += second->rtt_count;
        }
        if (age < TRAFFIC_SECONDS) {
            sum.bytes_in += second->bytes_in;
            sum.in_ms += second->in_ms;
            sum.bytes_out += second->bytes_out;
            sum.out_ms += second->out_ms;
        }
    }
    return (pt_link){
        .rtt_ms = ratio(sum.rtt_sum, sum.rtt_count, 1, 10),
        .jitter_ms = sum.rtt_count ? ratio(sum.jitter_sum, sum.jitter_count, 2, 10) : PT_UNKNOWN,
        .loss_pct = loss_pct(&sum),
        .in_bytes_per_s = ratio(1000.0 * sum.bytes_in, sum.in_ms, LEAST_TRAFFIC_MS, 1),
        .out_bytes_per_s = ratio(1000.0 * sum.bytes_out, sum.out_ms, LEAST_TRAFFIC_MS, 1),
    };
}

/* A stalled peer answers ENet's resends late when it resumes, so those samples are ignored. */
static void discount_silence(link_stats *link, bool silent)
{
    if (silent)
        link->recovering_seconds = 1 + RECOVERY_SECONDS;
    if (!link->recovering_seconds)
        return;
    link->recovering_seconds--;
    link_stats_second *second = link_stats_now(link);
    second->acknowledged = second->resent = second->repeated = 0;
    second->rtt_sum = second->rtt_count = second->jitter_sum = second->jitter_count = 0;
    link->has_sample = false;
}

/* A peer that sends but answers no probe is not receiving from us. */
static void expire_probes(link_stats *link, bool silent)
{
    link->unanswered_seconds =
        silent || !outstanding_probes(link) ? 0 : link->unanswered_seconds + 1;
    if (link->unanswered_seconds > PROBE_TIMEOUT_SECONDS)
        miss_probes_before(link, link->next_probe, link->answers_probes);
}

pt_link link_stats_advance(link_stats *link, bool silent)
{
    discount_silence(link, silent);
    expire_probes(link, silent);
    pt_link result = figures(link);
    link->current = (link->current + 1) % LINK_STATS_SECONDS;
    *link_stats_now(link) = (link_stats_second){0};
    return result;
}
