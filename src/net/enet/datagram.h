/* Reads and writes the raw ENet datagrams that measure a link. */
#ifndef NET_ENET_DATAGRAM_H
#define NET_ENET_DATAGRAM_H

#include "net/address.h"

enum { DATAGRAM_CONTROL_CHANNEL = 0xFF }; /* of ENet's own commands, such as pings */

typedef struct datagram_ack {
    uint8_t channel;
    uint16_t sequence;
    uint16_t sent_time; /* our own clock, echoed */
} datagram_ack;

typedef struct ack_cursor {
    const uint8_t *at, *end;
    uint8_t expanded[ENET_PROTOCOL_MAXIMUM_MTU];
} ack_cursor;

/* The next five are about the datagram that the host has just received. */

/* The peer that sent it, or NULL if it is from none of the host's connections. */
ENetPeer *datagram_sender(const ENetHost *host);
/* Whether it is addressed as a request for a new connection is. */
bool datagram_is_connect(const ENetHost *host);
/* ENet puts a datagram's acknowledgements first; these walk them. */
void datagram_acks(const ENetHost *host, ack_cursor *cursor);
bool datagram_next_ack(ack_cursor *cursor, datagram_ack *ack);
/* Rewrites it without the acknowledgements that `unwanted` picks. False if that leaves nothing for
 * ENet, or its checksum is wrong. */
bool datagram_remove_acks(const ENetPeer *sender,
                          bool (*unwanted)(const ENetPeer *sender, const datagram_ack *ack));

/* Sends the peer a ping at once, of which our own ENet knows nothing. */
bool datagram_send_ping(const ENetPeer *peer, uint16_t sequence, uint16_t sent_time);

#endif
