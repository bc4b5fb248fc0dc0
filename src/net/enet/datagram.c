#include "net/enet/datagram.h"

#include <string.h>

enum { CHECKSUM_SIZE = sizeof(enet_uint32) };

static uint16_t read_u16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static void write_u16(uint8_t *bytes, unsigned value)
{
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

static size_t header_size(const ENetHost *host, unsigned flags)
{
    size_t size = flags & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    return host->checksum ? size + CHECKSUM_SIZE : size;
}

/* It is taken before compression, with the connection's id in the checksum's place. */
static void write_checksum(const ENetPeer *peer, uint8_t *datagram, size_t size)
{
    uint8_t *place = datagram + header_size(peer->host, read_u16(datagram)) - CHECKSUM_SIZE;
    memcpy(place, &peer->connectID, CHECKSUM_SIZE);
    enet_uint32 sum = peer->host->checksum(&(ENetBuffer){.data = datagram, .dataLength = size}, 1);
    memcpy(place, &sum, CHECKSUM_SIZE);
}

ENetPeer *datagram_sender(const ENetHost *host)
{
    if (host->receivedDataLength < 2)
        return NULL;
    size_t index = read_u16(host->receivedData) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (index >= host->peerCount || index == ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return NULL;
    ENetPeer *peer = &host->peers[index];
    bool connected = peer->state != ENET_PEER_STATE_DISCONNECTED;
    return connected && address_equal(&peer->address, &host->receivedAddress) ? peer : NULL;
}

bool datagram_is_connect(const ENetHost *host)
{
    return host->receivedDataLength > 2 &&
           (read_u16(host->receivedData) & ENET_PROTOCOL_MAXIMUM_PEER_ID) ==
               ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

void datagram_acks(const ENetHost *host, ack_cursor *cursor)
{
    unsigned flags = read_u16(host->receivedData);
    size_t header = header_size(host, flags);
    cursor->at = cursor->end = host->receivedData;
    if (host->receivedDataLength <= header)
        return;
    const uint8_t *body = host->receivedData + header;
    size_t size = host->receivedDataLength - header;
    if (flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) {
        const ENetCompressor *coder = &host->compressor;
        size_t limit = sizeof cursor->expanded - header;
        if (!coder->context || !coder->decompress)
            return;
        size = coder->decompress(coder->context, body, size, cursor->expanded, limit);
        if (size > limit)
            return;
        body = cursor->expanded;
    }
    cursor->at = body;
    cursor->end = body + size;
}

bool datagram_next_ack(ack_cursor *cursor, datagram_ack *ack)
{
    const uint8_t *at = cursor->at;
    if ((size_t)(cursor->end - at) < sizeof(ENetProtocolAcknowledge) ||
        (at[0] & ENET_PROTOCOL_COMMAND_MASK) != ENET_PROTOCOL_COMMAND_ACKNOWLEDGE)
        return false;
    *ack = (datagram_ack){
        .channel = at[1], .sequence = read_u16(at + 4), .sent_time = read_u16(at + 6)};
    cursor->at += sizeof(ENetProtocolAcknowledge);
    return true;
}

bool datagram_remove_acks(const ENetPeer *sender,
                          bool (*unwanted)(const ENetPeer *sender, const datagram_ack *ack))
{
    ENetHost *host = sender->host;
    unsigned flags = read_u16(host->receivedData);
    size_t header = header_size(host, flags);
    ack_cursor cursor;
    datagram_acks(host, &cursor);
    size_t size = header + (size_t)(cursor.end - cursor.at);
    uint8_t plain[sizeof host->packetData[0]];
    if (size == header || size > sizeof plain)
        return false;
    memcpy(plain, host->receivedData, header);
    memcpy(plain + header, cursor.at, size - header);
    if (host->checksum) {
        write_checksum(sender, plain, size);
        if (memcmp(plain, host->receivedData, header) != 0)
            return false;
    }

    size = header;
    for (datagram_ack ack; datagram_next_ack(&cursor, &ack);) {
        if (unwanted(sender, &ack))
            continue;
        memcpy(plain + size, cursor.at - sizeof(ENetProtocolAcknowledge),
               sizeof(ENetProtocolAcknowledge));
        size += sizeof(ENetProtocolAcknowledge);
    }
    memcpy(plain + size, cursor.at, (size_t)(cursor.end - cursor.at));
    size += (size_t)(cursor.end - cursor.at);
    if (size == header)
        return false;
    write_u16(plain, flags & ~(unsigned)ENET_PROTOCOL_HEADER_FLAG_COMPRESSED);
    if (host->checksum)
        write_checksum(sender, plain, size);
    host->receivedData = memcpy(host->packetData[0], plain, size);
    host->receivedDataLength = size;
    return true;
}

bool datagram_send_ping(const ENetPeer *peer, uint16_t sequence, uint16_t sent_time)
{
    uint8_t datagram[sizeof(ENetProtocolHeader) + CHECKSUM_SIZE + sizeof(ENetProtocolPing)];
    unsigned flags = peer->outgoingPeerID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME |
                     (unsigned)peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    write_u16(datagram, flags);
    write_u16(datagram + 2, sent_time);
    uint8_t *command = datagram + header_size(peer->host, flags);
    command[0] = ENET_PROTOCOL_COMMAND_PING | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE;
    command[1] = DATAGRAM_CONTROL_CHANNEL;
    write_u16(command + 2, sequence);
    ENetBuffer whole = {.data = datagram,
                        .dataLength = (size_t)(command - datagram) + sizeof(ENetProtocolPing)};
    if (peer->host->checksum)
        write_checksum(peer, datagram, whole.dataLength);
    return enet_socket_send(peer->host->socket, &peer->address, &whole, 1) > 0;
}
