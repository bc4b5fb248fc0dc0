/* Probes: pings that measure a link without affecting ENet.
 *
 * Every acknowledgement that ENet reads changes its round trip, its throttle and its timeouts, and
 * delays its own next ping. So a probe is written straight to the socket, and its answer is removed
 * from the datagram before ENet reads it. The other end acknowledges a ping and keeps no state. */
#ifndef NET_ENET_PROBE_H
#define NET_ENET_PROBE_H

#include "net/enet/datagram.h"

enum { PROBE_ANSWER_SIZE = sizeof(ENetProtocolAcknowledge) };

/* The answer has `number` in the low byte of its sequence. False if it could not be sent. */
bool probe_send(const ENetPeer *peer, uint8_t number);
bool probe_is_answer(const ENetPeer *sender, const datagram_ack *ack);
/* Rewrites the datagram just received without the answers to probes. False if that leaves nothing
 * for ENet, or its checksum is wrong. */
bool probe_remove_answers(const ENetPeer *sender);

#endif
