#include "net/enet/probe.h"

/* A probe is numbered half of the 16-bit range away from ENet's own pings, so its answer is known
 * with no record of what was sent. */
enum { HALF = 0x8000, QUARTER = 0x4000 };

bool probe_send(const ENetPeer *peer, uint8_t number)
{
    unsigned high_byte = (peer->outgoingReliableSequenceNumber + (unsigned)HALF) & 0xFF00;
    return datagram_send_ping(peer, (uint16_t)(high_byte | number), (uint16_t)enet_time_get());
}

bool probe_is_answer(const ENetPeer *sender, const datagram_ack *ack)
{
    uint16_t distance = (uint16_t)(ack->sequence - sender->outgoingReliableSequenceNumber);
    return ack->channel == DATAGRAM_CONTROL_CHANNEL && distance >= QUARTER &&
           distance < HALF + QUARTER;
}
