#include "gateway/proxy/datagram_format.h"

#include <string.h>

#include "net/enet/datagram.h"

enum {
    CONNECT_HEADER = ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME,
    LONGEST_CONNECT = 128
};

static void note_fragment(const datagram_command *command, datagram_summary *summary)
{
    bool reliable = command->kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT;
    if (!reliable && command->kind != ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT)
        return;
    uint32_t size = datagram_u32(DATAGRAM_FIELD(command, sendFragment.totalLength));
    if (size <= summary->largest_size)
        return;
    summary->largest_size = size;
    summary->largest_is_reliable = reliable;
}

datagram_summary datagram_format_summarise(const ENetHost *host)
{
    datagram_body body;
    datagram_summary summary = {.compressed =
                                    datagram_flags(host) & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED};
    datagram_read_body(host, host->checksum != NULL, &body);
    summary.readable = datagram_is_well_formed(&body);
    for (datagram_command command; datagram_next_command(&body, &command);)
        note_fragment(&command, &summary);
    return summary;
}

static bool read_connect(const ENetHost *host, bool has_checksum, datagram_body *out)
{
    datagram_read_body(host, has_checksum, out);
    return (size_t)(out->end - out->at) >= sizeof(ENetProtocolConnect) &&
           datagram_is_well_formed(out) &&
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

connect_format datagram_format_of_connect(const ENetHost *host)
{
    unsigned flags = datagram_flags(host);
    bool compressed = flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED;
    if (datagram_is_dtls_hello(host->receivedData, host->receivedDataLength))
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
