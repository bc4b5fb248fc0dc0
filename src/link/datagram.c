#include "link/datagram.h"

static uint16_t big_endian(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

ENetPeer *datagram_sender(const ENetHost *host)
{
    if (host->receivedDataLength < 2)
        return NULL;
    size_t index = big_endian(host->receivedData) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (index >= host->peerCount || index == ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return NULL;
    ENetPeer *peer = &host->peers[index];
    bool connected = peer->state != ENET_PEER_STATE_DISCONNECTED;
    return connected && address_equal(&peer->address, &host->receivedAddress) ? peer : NULL;
}

void datagram_acks(const ENetHost *host, ack_cursor *cursor)
{
    unsigned flags = big_endian(host->receivedData);
    size_t header = flags & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    header += host->checksum ? sizeof(enet_uint32) : 0;
    cursor->at = cursor->end = host->receivedData;
    if (host->receivedDataLength <= header)
        return;
    const uint8_t *body = host->receivedData + header;
    size_t size = host->receivedDataLength - header;
    if (flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) {
        const ENetCompressor *coder = &host->compressor;
        if (!coder->context || !coder->decompress)
            return;
        size = coder->decompress(coder->context, body, size, cursor->expanded,
                                 sizeof cursor->expanded);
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
    *ack = (datagram_ack){at[1], big_endian(at + 4), big_endian(at + 6)};
    cursor->at += sizeof(ENetProtocolAcknowledge);
    return true;
}
