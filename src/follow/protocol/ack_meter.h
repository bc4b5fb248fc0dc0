/* Measures a link from the datagrams that one end sends and the acknowledgements that it gets. Each
 * datagram that wants one serves as a probe, so nothing has to be sent. */
#ifndef FOLLOW_PROTOCOL_ACK_METER_H
#define FOLLOW_PROTOCOL_ACK_METER_H

#include "net/enet/link_stats.h"

/* Start with it zeroed. */
typedef struct ack_meter {
    link_stats stats;
    /* The first reliable command of each recent datagram, by its probe number. */
    struct {
        uint32_t sent_us; /* the low bits of our clock */
        uint16_t sequence, sent_time;
        uint8_t channel;
        bool awaited;
    } sent[UINT8_MAX + 1];
} ack_meter;

void ack_meter_sent(ack_meter *self, const datagram_command *first, uint16_t sent_time,
                    uint64_t now_us);
/* Whether it answers one of those commands for the first time. */
bool ack_meter_awaits(const ack_meter *self, const datagram_ack *ack);
void ack_meter_acknowledged(ack_meter *self, const datagram_ack *ack, uint64_t now_us);

#endif
