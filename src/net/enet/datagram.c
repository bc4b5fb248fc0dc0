#include "net/enet/datagram.h"

#include <string.h>

ENetPeer *datagram_sender(const ENetHost *host)
{
    if (host->receivedDataLength < 2)
        return NULL;
    size_t index = datagram_u16(host->receivedData) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (index >= host->peerCount || index == ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return NULL;
    ENetPeer *peer = &host->peers[index];
    bool connected = peer->state != ENET_PEER_STATE_DISCONNECTED;
    return connected && address_equal(&peer->address, &host->receivedAddress) ? peer : NULL;
}

bool datagram_is_connect(const ENetHost *host)
{
    return host->receivedDataLength > 2 &&
           (datagram_u16(host->receivedData) & ENET_PROTOCOL_MAXIMUM_PEER_ID) ==
               ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

void datagram_read_body(const ENetHost *host, bool has_checksum, datagram_body *body)
{
    unsigned flags = datagram_flags(host);
    size_t header = datagram_header_size(flags, has_checksum);
    body->at = body->end = body->expanded;
    if (host->receivedDataLength <= header)
        return;
    const uint8_t *data = host->receivedData + header;
    size_t size = host->receivedDataLength - header;
    const ENetCompressor *coder = &host->compressor;
    if (!(flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED)) {
        body->at = data;
        body->end = data + size;
    } else if (coder->context && coder->decompress) {
        size_t limit = sizeof body->expanded - header;
        size = coder->decompress(coder->context, data, size, body->expanded, limit);
        body->end += size <= limit ? size : 0;
    }
}

enet_uint32 datagram_connect_id(const ENetHost *host)
{
    datagram_body body;
    ENetProtocolConnect request = {0};
    datagram_read_body(host, host->checksum != NULL, &body);
    if ((size_t)(body.end - body.at) >= sizeof request &&
        (*body.at & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_CONNECT)
        memcpy(&request, body.at, sizeof request);
    return request.connectID;
}

bool datagram_next_ack(datagram_body *body, datagram_ack *ack)
{
    const uint8_t *at = body->at;
    if ((size_t)(body->end - at) < sizeof(ENetProtocolAcknowledge) ||
        (at[0] & ENET_PROTOCOL_COMMAND_MASK) != ENET_PROTOCOL_COMMAND_ACKNOWLEDGE)
        return false;
    *ack = (datagram_ack){
        .channel = at[1], .sequence = datagram_u16(at + 4), .sent_time = datagram_u16(at + 6)};
    body->at += sizeof(ENetProtocolAcknowledge);
    return true;
}
