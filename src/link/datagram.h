/* Reads what a link meter needs from the raw ENet datagram that a host has just received. */
#ifndef LINK_DATAGRAM_H
#define LINK_DATAGRAM_H

#include "link/address.h"

typedef struct datagram_ack {
    uint8_t channel;
    uint16_t sequence;
    uint16_t sent_time; /* our own clock, echoed */
} datagram_ack;

typedef struct ack_cursor {
    const uint8_t *at, *end;
    uint8_t expanded[ENET_PROTOCOL_MAXIMUM_MTU];
} ack_cursor;

/* The peer that sent it, or NULL if it is from none of the host's connections. */
ENetPeer *datagram_sender(const ENetHost *host);
/* ENet puts a datagram's acknowledgements first; these walk them. */
void datagram_acks(const ENetHost *host, ack_cursor *cursor);
bool datagram_next_ack(ack_cursor *cursor, datagram_ack *ack);

#endif
