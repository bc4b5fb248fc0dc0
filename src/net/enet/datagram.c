#include "net/enet/datagram.h"

#include <string.h>

enum { UNUSED_COMMAND_BITS = 0x30 };

#define WITH_DATA(type) .size = sizeof(type), .length_at = offsetof(type, dataLength)

static const struct {
    size_t size;
    size_t length_at; /* of the 16-bit length of the data that follows, or 0 */
} commands[ENET_PROTOCOL_COMMAND_MASK + 1] = {
    [ENET_PROTOCOL_COMMAND_ACKNOWLEDGE] = {.size = sizeof(ENetProtocolAcknowledge)},
    [ENET_PROTOCOL_COMMAND_CONNECT] = {.size = sizeof(ENetProtocolConnect)},
    [ENET_PROTOCOL_COMMAND_VERIFY_CONNECT] = {.size = sizeof(ENetProtocolVerifyConnect)},
    [ENET_PROTOCOL_COMMAND_DISCONNECT] = {.size = sizeof(ENetProtocolDisconnect)},
    [ENET_PROTOCOL_COMMAND_PING] = {.size = sizeof(ENetProtocolPing)},
    [ENET_PROTOCOL_COMMAND_SEND_RELIABLE] = {WITH_DATA(ENetProtocolSendReliable)},
    [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE] = {WITH_DATA(ENetProtocolSendUnreliable)},
    [ENET_PROTOCOL_COMMAND_SEND_FRAGMENT] = {WITH_DATA(ENetProtocolSendFragment)},
    [ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED] = {WITH_DATA(ENetProtocolSendUnsequenced)},
    [ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT] = {.size = sizeof(ENetProtocolBandwidthLimit)},
    [ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE] = {.size = sizeof(ENetProtocolThrottleConfigure)},
    [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT] = {WITH_DATA(ENetProtocolSendFragment)}};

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

bool datagram_next_command(datagram_body *body, datagram_command *command)
{
    const uint8_t *at = body->at;
    size_t left = (size_t)(body->end - at);
    unsigned kind = left ? *at & ENET_PROTOCOL_COMMAND_MASK : 0;
    size_t header = commands[kind].size;
    if (header == 0 || header > left)
        return false;
    size_t size = commands[kind].length_at ? datagram_u16(at + commands[kind].length_at) : 0;
    if (size > left - header)
        return false;
    *command = (datagram_command){.kind = (ENetProtocolCommand)kind,
                                  .wants_ack = *at & ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE,
                                  .channel = at[1],
                                  .sequence = datagram_u16(at + 2),
                                  .at = at,
                                  .data = at + header,
                                  .size = size};
    body->at += header + size;
    return true;
}

bool datagram_is_well_formed(datagram_body *body)
{
    const uint8_t *start = body->at;
    unsigned flags = 0;
    for (datagram_command command; datagram_next_command(body, &command);)
        flags |= *command.at;
    bool filled = body->at == body->end && body->at != start;
    body->at = start;
    return filled && !(flags & UNUSED_COMMAND_BITS);
}

/* A handshake record, in epoch 0, that holds a ClientHello. */
bool datagram_is_dtls_hello(const uint8_t *data, size_t size)
{
    return size > 25 && data[0] == 22 && data[1] == 0xFE && (data[2] == 0xFF || data[2] == 0xFD) &&
           data[3] == 0 && data[4] == 0 && data[13] == 1;
}

bool datagram_next_ack(datagram_body *body, datagram_ack *ack)
{
    datagram_command command;
    if (body->at == body->end ||
        (*body->at & ENET_PROTOCOL_COMMAND_MASK) != ENET_PROTOCOL_COMMAND_ACKNOWLEDGE ||
        !datagram_next_command(body, &command))
        return false;
    *ack = datagram_ack_of(&command);
    return true;
}
