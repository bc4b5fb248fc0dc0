#include "gateway/proxy/datagram_format.h"

#include <stddef.h>
#include <string.h>

#include "net/enet/datagram.h"

enum {
    CONNECT_HEADER = ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME,
    LONGEST_CONNECT = 128,
    UNUSED_COMMAND_BITS = 0x30
};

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

static void note_fragment(const uint8_t *command, bool reliable, datagram_summary *summary)
{
    const uint8_t *length = command + offsetof(ENetProtocolSendFragment, totalLength);
    uint32_t size = (uint32_t)datagram_u16(length) << 16 | datagram_u16(length + 2);
    if (size <= summary->largest_size)
        return;
    summary->largest_size = size;
    summary->largest_is_reliable = reliable;
}

/* True if the commands fill the body exactly. */
static bool walk_commands(const datagram_body *body, datagram_summary *summary)
{
    size_t at = 0;
    size_t total = (size_t)(body->end - body->at);
    while (at < total) {
        const uint8_t *command = body->at + at;
        unsigned kind = *command & ENET_PROTOCOL_COMMAND_MASK;
        size_t size = commands[kind].size;
        if (size == 0 || size > total - at || *command & UNUSED_COMMAND_BITS)
            return false;
        if (kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT ||
            kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT)
            note_fragment(command, kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, summary);
        at += size;
        if (commands[kind].length_at)
            at += datagram_u16(command + commands[kind].length_at);
    }
    return at > 0 && at == total;
}

datagram_summary datagram_format_summarise(const ENetHost *host)
{
    datagram_body body;
    datagram_summary summary = {.compressed =
                                    datagram_flags(host) & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED};
    datagram_read_body(host, host->checksum != NULL, &body);
    summary.readable = walk_commands(&body, &summary);
    return summary;
}

static bool read_connect(const ENetHost *host, bool has_checksum, datagram_body *out)
{
    datagram_read_body(host, has_checksum, out);
    return (size_t)(out->end - out->at) >= sizeof(ENetProtocolConnect) &&
           walk_commands(out, &(datagram_summary){0}) &&
           (*out->at & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_CONNECT;
}

/* The checksum covers the header, zeros in its own place, and the uncompressed commands. */
static bool has_crc32(const ENetHost *host, const datagram_body *body)
{
    uint8_t header[sizeof(ENetProtocolHeader) + DATAGRAM_CHECKSUM_SIZE] = {0};
    memcpy(header, host->receivedData, sizeof(ENetProtocolHeader));
    const ENetBuffer parts[] = {
        {.data = header, .dataLength = sizeof header},
        {.data = (void *)body->at, .dataLength = (size_t)(body->end - body->at)}};
    enet_uint32 sum = enet_crc32(parts, 2);
    return memcmp(&sum, host->receivedData + sizeof(ENetProtocolHeader), sizeof sum) == 0;
}

/* A handshake record of DTLS 1.0 or 1.2, in epoch 0, that holds a ClientHello. */
static bool is_dtls_hello(const ENetHost *host)
{
    const uint8_t *data = host->receivedData;
    return host->receivedDataLength > 25 && data[0] == 22 && data[1] == 0xFE &&
           (data[2] == 0xFF || data[2] == 0xFD) && data[3] == 0 && data[4] == 0 && data[13] == 1;
}

connect_format datagram_format_of_connect(const ENetHost *host)
{
    unsigned flags = datagram_flags(host);
    bool compressed = flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED;
    if (is_dtls_hello(host))
        return (connect_format){.kind = CONNECT_DTLS};
    if ((flags & ~(unsigned)ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) != CONNECT_HEADER ||
        host->receivedDataLength > LONGEST_CONNECT)
        return (connect_format){.kind = CONNECT_NONE};
    datagram_body body;
    bool has_checksum = read_connect(host, true, &body);
    bool crc32 = has_checksum && has_crc32(host, &body);
    if (crc32 || read_connect(host, false, &body))
        return (connect_format){
            .kind = CONNECT_READABLE, .range_coder = compressed, .crc32 = crc32};
    if (has_checksum)
        return (connect_format){.kind = CONNECT_OTHER_CHECKSUM};
    return (connect_format){.kind = compressed ? CONNECT_OTHER_COMPRESSOR : CONNECT_NONE};
}

void datagram_format_prepare_host(ENetHost *host, void *coder)
{
    enet_host_compress(
        host, &(ENetCompressor){.context = coder, .decompress = enet_range_coder_decompress});
}

void datagram_format_set_compression(ENetHost *host, bool range_coder)
{
    host->compressor.compress = range_coder ? enet_range_coder_compress : NULL;
}

void datagram_format_set_checksum(ENetHost *host, bool crc32)
{
    host->checksum = crc32 ? enet_crc32 : NULL;
}
