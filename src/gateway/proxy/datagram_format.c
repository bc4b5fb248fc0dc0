#include "gateway/proxy/datagram_format.h"

#include <stddef.h>
#include <string.h>

enum {
    CHECKSUM_SIZE = sizeof(enet_uint32),
    CONNECT_HEADER = ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME,
    LONGEST_CONNECT = 128,
    UNUSED_COMMAND_BITS = 0x30
};

/* A datagram's commands, decompressed. */
typedef struct body {
    const uint8_t *data;
    size_t size;
    uint8_t expanded[ENET_PROTOCOL_MAXIMUM_MTU];
} body;

static const struct {
    size_t size;
    size_t length_at; /* of the 16-bit length of the data that follows, or 0 */
} commands[ENET_PROTOCOL_COMMAND_MASK + 1] = {
#define WITH_DATA(type)                                                                            \
    {                                                                                              \
        sizeof(type), offsetof(type, dataLength)                                                   \
    }
    [ENET_PROTOCOL_COMMAND_ACKNOWLEDGE] = {sizeof(ENetProtocolAcknowledge), 0},
    [ENET_PROTOCOL_COMMAND_CONNECT] = {sizeof(ENetProtocolConnect), 0},
    [ENET_PROTOCOL_COMMAND_VERIFY_CONNECT] = {sizeof(ENetProtocolVerifyConnect), 0},
    [ENET_PROTOCOL_COMMAND_DISCONNECT] = {sizeof(ENetProtocolDisconnect), 0},
    [ENET_PROTOCOL_COMMAND_PING] = {sizeof(ENetProtocolPing), 0},
    [ENET_PROTOCOL_COMMAND_SEND_RELIABLE] = WITH_DATA(ENetProtocolSendReliable),
    [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE] = WITH_DATA(ENetProtocolSendUnreliable),
    [ENET_PROTOCOL_COMMAND_SEND_FRAGMENT] = WITH_DATA(ENetProtocolSendFragment),
    [ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED] = WITH_DATA(ENetProtocolSendUnsequenced),
    [ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT] = {sizeof(ENetProtocolBandwidthLimit), 0},
    [ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE] = {sizeof(ENetProtocolThrottleConfigure), 0},
    [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT] = WITH_DATA(ENetProtocolSendFragment)};

static uint32_t read_big_endian(const uint8_t *bytes, size_t width)
{
    uint32_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | bytes[i];
    return number;
}

static unsigned read_flags(const ENetHost *host)
{
    return host->receivedDataLength < 2 ? 0 : read_big_endian(host->receivedData, 2);
}

static void read_body(const ENetHost *host, bool has_checksum, body *out)
{
    unsigned flags = read_flags(host);
    size_t header = flags & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    header += has_checksum ? CHECKSUM_SIZE : 0;
    out->data = out->expanded;
    out->size = 0;
    if (host->receivedDataLength <= header)
        return;
    const uint8_t *data = host->receivedData + header;
    size_t size = host->receivedDataLength - header;
    if (flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) {
        out->size = enet_range_coder_decompress(host->compressor.context, data, size, out->expanded,
                                                sizeof out->expanded - header);
        return;
    }
    out->data = data;
    out->size = size;
}

static void note_fragment(const uint8_t *command, bool reliable, datagram_summary *summary)
{
    uint32_t size = read_big_endian(command + offsetof(ENetProtocolSendFragment, totalLength), 4);
    if (size <= summary->largest_size)
        return;
    summary->largest_size = size;
    summary->largest_is_reliable = reliable;
}

/* True if the commands fill the body exactly. */
static bool walk_commands(const body *read, datagram_summary *summary)
{
    size_t at = 0;
    while (at < read->size) {
        const uint8_t *command = read->data + at;
        unsigned kind = *command & ENET_PROTOCOL_COMMAND_MASK;
        size_t size = commands[kind].size;
        if (size == 0 || size > read->size - at || *command & UNUSED_COMMAND_BITS)
            return false;
        if (kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT ||
            kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT)
            note_fragment(command, kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, summary);
        at += size;
        if (commands[kind].length_at)
            at += read_big_endian(command + commands[kind].length_at, 2);
    }
    return at > 0 && at == read->size;
}

datagram_summary format_summarise(const ENetHost *host)
{
    body read;
    datagram_summary summary = {.compressed =
                                    read_flags(host) & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED};
    read_body(host, host->checksum != NULL, &read);
    summary.readable = walk_commands(&read, &summary);
    return summary;
}

static bool read_connect(const ENetHost *host, bool has_checksum, body *out)
{
    read_body(host, has_checksum, out);
    return out->size >= sizeof(ENetProtocolConnect) && walk_commands(out, &(datagram_summary){0}) &&
           (*out->data & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_CONNECT;
}

/* It covers the header, zeros in its own place, and the commands before compression. */
static bool has_crc32(const ENetHost *host, const body *read)
{
    uint8_t header[sizeof(ENetProtocolHeader) + CHECKSUM_SIZE] = {0};
    memcpy(header, host->receivedData, sizeof(ENetProtocolHeader));
    const ENetBuffer parts[] = {{.data = header, .dataLength = sizeof header},
                                {.data = (void *)read->data, .dataLength = read->size}};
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

connect_format format_of_connect(const ENetHost *host)
{
    unsigned flags = read_flags(host);
    bool compressed = flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED;
    if (is_dtls_hello(host))
        return (connect_format){.kind = CONNECT_DTLS};
    if ((flags & ~(unsigned)ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) != CONNECT_HEADER ||
        host->receivedDataLength > LONGEST_CONNECT)
        return (connect_format){.kind = CONNECT_NONE};
    body read;
    bool has_checksum = read_connect(host, true, &read);
    bool crc32 = has_checksum && has_crc32(host, &read);
    if (crc32 || read_connect(host, false, &read))
        return (connect_format){
            .kind = CONNECT_READABLE, .range_coder = compressed, .crc32 = crc32};
    if (has_checksum)
        return (connect_format){.kind = CONNECT_OTHER_CHECKSUM};
    return (connect_format){.kind = compressed ? CONNECT_OTHER_COMPRESSOR : CONNECT_NONE};
}

void format_prepare_host(ENetHost *host, void *coder)
{
    enet_host_compress(
        host, &(ENetCompressor){.context = coder, .decompress = enet_range_coder_decompress});
}

void format_set_compression(ENetHost *host, bool range_coder)
{
    host->compressor.compress = range_coder ? enet_range_coder_compress : NULL;
}

void format_set_checksum(ENetHost *host, bool crc32)
{
    host->checksum = crc32 ? enet_crc32 : NULL;
}
