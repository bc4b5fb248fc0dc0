#include "link/gauge.h"

#include <math.h>
#include <stdlib.h>

enum {
    RTT_SECONDS = 3,
    JITTER_SECONDS = 5,
    TRAFFIC_SECONDS = 2,
    LEAST_LOSS_SAMPLES = 15, /* with fewer, one lost datagram would read as a bad link */
    LEAST_TRAFFIC_MS = 500
};

gauge_second *gauge_now(gauge *link)
{
    return &link->seconds[link->current];
}

void gauge_acknowledged(gauge *link, const datagram_ack *ack, uint16_t rtt_ms)
{
    gauge_second *second = gauge_now(link);
    uint32_t name = 1U << 24 | (uint32_t)ack->channel << 16 | ack->sequence;
    uint32_t *seen = &link->seen[(ack->sequence + ack->channel * 23U) % GAUGE_SEEN];
    if (*seen == name)
        second->repeated++;
    else
        second->acknowledged++;
    *seen = name;

    /* Commands that left together are one sample of the path. */
    if (link->has_sample && ack->sent_time == link->last_sent_time)
        return;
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

static double ratio(double total, double count, double least_count, double steps_per_unit)
{
    return count < least_count ? PT_UNKNOWN
                               : round(total / count * steps_per_unit) / steps_per_unit;
}

static pt_link figures(const gauge *link)
{
    gauge_second sum = {0};
    for (unsigned age = 0; age < GAUGE_SECONDS; age++) {
        const gauge_second *second =
            &link->seconds[(link->current + GAUGE_SECONDS - age) % GAUGE_SECONDS];
        sum.acknowledged += second->acknowledged;
        sum.resent += second->resent;
        sum.repeated += second->repeated;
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
    double lost = sum.resent > sum.repeated ? sum.resent - sum.repeated : 0;
    return (pt_link){
        .rtt_ms = ratio(sum.rtt_sum, sum.rtt_count, 1, 10),
        .jitter_ms = sum.rtt_count ? ratio(sum.jitter_sum, sum.jitter_count, 2, 10) : PT_UNKNOWN,
        .loss_pct = ratio(100 * lost, sum.acknowledged + sum.resent, LEAST_LOSS_SAMPLES, 10),
        .in_bytes_per_s = ratio(1000.0 * sum.bytes_in, sum.in_ms, LEAST_TRAFFIC_MS, 1),
        .out_bytes_per_s = ratio(1000.0 * sum.bytes_out, sum.out_ms, LEAST_TRAFFIC_MS, 1),
    };
}

pt_link gauge_advance(gauge *link)
{
    pt_link result = figures(link);
    link->current = (link->current + 1) % GAUGE_SECONDS;
    *gauge_now(link) = (gauge_second){0};
    return result;
}
