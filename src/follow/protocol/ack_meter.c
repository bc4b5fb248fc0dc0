#include "follow/protocol/ack_meter.h"

#include "base/util.h"

void ack_meter_sent(ack_meter *self, const datagram_command *first, uint16_t sent_time,
                    uint64_t now_us)
{
    if (!link_stats_can_probe(&self->stats))
        return;
    uint8_t number = self->stats.next_probe++;
    self->sent[number].sent_us = (uint32_t)now_us;
    self->sent[number].sequence = first->sequence;
    self->sent[number].sent_time = sent_time;
    self->sent[number].channel = first->channel;
    self->sent[number].awaited = true;
}

/* Returns the probe's number, or -1. A resend has a new time, so an acknowledgement says which
 * transmission it answers. */
static int find_awaited(const ack_meter *self, const datagram_ack *ack)
{
    for (size_t age = 1; age < COUNT(self->sent); age++) {
        uint8_t number = (uint8_t)(self->stats.next_probe - age);
        if ((int16_t)(self->sent[number].sent_time - ack->sent_time) < 0)
            return -1;
        if (self->sent[number].awaited && self->sent[number].sent_time == ack->sent_time &&
            self->sent[number].sequence == ack->sequence &&
            self->sent[number].channel == ack->channel)
            return number;
    }
    return -1;
}

bool ack_meter_awaits(const ack_meter *self, const datagram_ack *ack)
{
    return find_awaited(self, ack) >= 0;
}

void ack_meter_acknowledged(ack_meter *self, const datagram_ack *ack, uint64_t now_us)
{
    int number = find_awaited(self, ack);
    if (number < 0)
        return;
    int32_t rtt_us = (int32_t)((uint32_t)now_us - self->sent[number].sent_us);
    self->sent[number].awaited = false;
    link_stats_probe_answered(
        &self->stats, &(datagram_ack){.sequence = (uint16_t)number, .sent_time = ack->sent_time},
        (uint16_t)MIN(MAX(rtt_us, 0) / 1000.0 + 0.5, UINT16_MAX));
}
