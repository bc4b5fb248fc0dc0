/* Probes: pings that measure a link and that ENet does not feel.
 *
 * Every acknowledgement that ENet reads moves its round trip, its throttle and its timeouts, and
 * holds back its own next ping. So a probe is written straight to the socket, and its answer is
 * taken out of the datagram before ENet reads that. The other end acknowledges a ping and keeps
 * nothing of it. */
#ifndef NET_ENET_PROBE_H
#define NET_ENET_PROBE_H

#include "net/enet/datagram.h"

enum { PROBE_ANSWER_SIZE = sizeof(ENetProtocolAcknowledge) };

/* The answer has `number` in the low byte of its sequence. False if it could not be sent. */
bool probe_send(const ENetPeer *peer, uint8_t number);
bool probe_is_answer(const ENetPeer *sender, const datagram_ack *ack);

#endif
