#include "follow/protocol/format.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "app/xalloc.h"

enum {
    SETTLED_VOTES = 8, /* about one datagram in a thousand reads both with and without a checksum */
    ZLIB_OR_GZIP = 32 + MAX_WBITS
};

struct format_detector {
    int checksum_votes; /* above 0 for a checksum, below 0 for none */
    size_t codec;       /* the position in `codecs` of the one that the server last used */
    bool knows_codec;
    void *range_coder;
    z_stream zlib;
    ZSTD_DCtx *zstd;
};

static size_t expand_range(format_detector *self, const uint8_t *data, size_t size, uint8_t *out,
                           size_t limit)
{
    return enet_range_coder_decompress(self->range_coder, data, size, out, limit);
}

static size_t expand_zlib(format_detector *self, const uint8_t *data, size_t size, uint8_t *out,
                          size_t limit)
{
    inflateReset(&self->zlib);
    self->zlib.next_in = (Bytef *)data;
    self->zlib.avail_in = (uInt)size;
    self->zlib.next_out = out;
    self->zlib.avail_out = (uInt)limit;
    return inflate(&self->zlib, Z_FINISH) == Z_STREAM_END ? limit - self->zlib.avail_out : 0;
}

static size_t expand_zstd(format_detector *self, const uint8_t *data, size_t size, uint8_t *out,
                          size_t limit)
{
    size_t expanded = ZSTD_decompressDCtx(self->zstd, out, limit, data, size);
    return ZSTD_isError(expanded) ? 0 : expanded;
}

static size_t (*const codecs[])(format_detector *self, const uint8_t *data, size_t size,
                                uint8_t *out,
                                size_t limit) = {expand_zlib, expand_zstd, expand_range};

format_detector *format_create(void)
{
    format_detector *self = xcalloc(1, sizeof *self);
    self->range_coder = xcheck(enet_range_coder_create());
    self->zstd = xcheck(ZSTD_createDCtx());
    xcheck_ok(inflateInit2(&self->zlib, ZLIB_OR_GZIP) == Z_OK);
    return self;
}

void format_destroy(format_detector *self)
{
    enet_range_coder_destroy(self->range_coder);
    ZSTD_freeDCtx(self->zstd);
    inflateEnd(&self->zlib);
    free(self);
}

bool format_read_header(const uint8_t *data, size_t size, parsed_datagram *out)
{
    if (size < sizeof(ENetProtocolHeader) || size > ENET_PROTOCOL_MAXIMUM_MTU)
        return false;
    unsigned flags = datagram_u16(data);
    out->slot = flags & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    out->session =
        (flags & ENET_PROTOCOL_HEADER_SESSION_MASK) >> ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    out->compressed = flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED;
    out->has_time = flags & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME;
    out->time = datagram_u16(data + 2);
    out->raw = data;
    out->size = size;
    return true;
}

static void expand(format_detector *self, size_t codec, const uint8_t *data, size_t size,
                   datagram_body *out)
{
    size_t expanded = codecs[codec](self, data, size, out->expanded, sizeof out->expanded);
    out->at = out->expanded;
    out->end = out->at + (expanded <= sizeof out->expanded ? expanded : 0);
}

/* Returns the position of the codec that gives whole commands, or COUNT(codecs). */
static size_t find_codec(format_detector *self, const uint8_t *data, size_t size,
                         datagram_body *out)
{
    for (size_t i = 0; i < COUNT(codecs); i++) {
        size_t codec = (self->codec + i) % COUNT(codecs);
        expand(self, codec, data, size, out);
        if (datagram_is_well_formed(out))
            return codec;
    }
    return COUNT(codecs);
}

size_t format_decompress(format_detector *self, const uint8_t *data, size_t size,
                         datagram_body *out)
{
    return find_codec(self, data, size, out) < COUNT(codecs) ? (size_t)(out->end - out->at) : 0;
}

static size_t header_size(const parsed_datagram *datagram, bool has_checksum)
{
    return datagram_header_size(datagram_u16(datagram->raw), has_checksum);
}

/* ENet acts on the commands before a malformed one. So once the format is known, a player's
 * datagram is read that way too, or trailing bytes could hide a packet from us. */
static bool read_as(format_detector *self, bool has_checksum, bool from_server,
                    parsed_datagram *datagram)
{
    size_t header = header_size(datagram, has_checksum);
    bool lenient = !from_server && abs(self->checksum_votes) == SETTLED_VOTES;
    if (datagram->size <= header)
        return false;
    const uint8_t *data = datagram->raw + header;
    size_t size = datagram->size - header;
    datagram->has_checksum = has_checksum;
    if (!datagram->compressed) {
        datagram->body.at = data;
        datagram->body.end = data + size;
        return lenient || datagram_is_well_formed(&datagram->body);
    }
    if (lenient && self->knows_codec) {
        expand(self, self->codec, data, size, &datagram->body);
        return datagram->body.end != datagram->body.at;
    }
    size_t codec = find_codec(self, data, size, &datagram->body);
    if (codec < COUNT(codecs) && from_server) {
        self->knows_codec = codec == self->codec; /* twice in a row is no accident */
        self->codec = codec;
    }
    return codec < COUNT(codecs);
}

bool format_read_body(format_detector *self, bool from_server, parsed_datagram *datagram)
{
    bool likely = self->checksum_votes > 0;
    if (abs(self->checksum_votes) == SETTLED_VOTES) {
        if (read_as(self, likely, from_server, datagram))
            return true;
        if (!from_server)
            return false;
    }
    bool reads_unlikely = read_as(self, !likely, from_server, datagram);
    bool reads_likely = read_as(self, likely, from_server, datagram);
    if (reads_likely == reads_unlikely)
        return reads_likely && self->checksum_votes != 0;
    if (from_server)
        self->checksum_votes += likely == reads_likely ? 1 : -1;
    return reads_likely || read_as(self, !likely, false, datagram);
}

bool format_has_checksum(const format_detector *self, bool otherwise)
{
    return self->checksum_votes ? self->checksum_votes > 0 : otherwise;
}

static uint32_t crc32_of(const uint8_t *header, size_t size, uint32_t connect_id,
                         const uint8_t *commands, const uint8_t *end)
{
    uLong sum = crc32(0, header, (uInt)size);
    sum = crc32(sum, (const Bytef *)&connect_id, sizeof connect_id);
    return (uint32_t)crc32(sum, commands, (uInt)(end - commands));
}

bool format_crc32_matches(const parsed_datagram *datagram, uint32_t connect_id)
{
    size_t header = header_size(datagram, false);
    return datagram_u32(datagram->raw + header) ==
           crc32_of(datagram->raw, header, connect_id, datagram->body.at, datagram->body.end);
}

/* The CRC's state before it took in `byte`. */
static uint32_t crc32_undo(uint32_t state, uint8_t byte)
{
    for (int bit = 0; bit < 8; bit++)
        state = state >> 31 ? (state ^ 0xEDB88320) << 1 | 1 : state << 1;
    return state ^ byte;
}

/* Runs the CRC backwards to the end of the header, as if the id were zero. The difference from its
 * true state there is the id. */
uint32_t format_solve_connect_id(const parsed_datagram *datagram)
{
    size_t header = header_size(datagram, false);
    uint32_t state = ~datagram_u32(datagram->raw + header);
    for (const uint8_t *at = datagram->body.end; at > datagram->body.at;)
        state = crc32_undo(state, *--at);
    for (size_t i = 0; i < DATAGRAM_CHECKSUM_SIZE; i++)
        state = crc32_undo(state, 0);
    state ^= ~(uint32_t)crc32(0, datagram->raw, (uInt)header);
    uint8_t bytes[] = {(uint8_t)state, (uint8_t)(state >> 8), (uint8_t)(state >> 16),
                       (uint8_t)(state >> 24)};
    uint32_t connect_id;
    memcpy(&connect_id, bytes, sizeof connect_id);
    return connect_id;
}

size_t format_write_disconnect(const disconnect_datagram *wanted,
                               uint8_t out[FORMAT_DISCONNECT_SIZE])
{
    unsigned flags = wanted->slot |
                     (unsigned)wanted->session << ENET_PROTOCOL_HEADER_SESSION_SHIFT |
                     (wanted->wants_ack ? ENET_PROTOCOL_HEADER_FLAG_SENT_TIME : 0);
    const ENetProtocolHeader header = {.peerID = ENET_HOST_TO_NET_16((uint16_t)flags)};
    const ENetProtocolDisconnect command = {
        .header = {.command = ENET_PROTOCOL_COMMAND_DISCONNECT |
                              (wanted->wants_ack ? ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE
                                                 : ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED),
                   .channelID = DATAGRAM_CONTROL_CHANNEL,
                   .reliableSequenceNumber = ENET_HOST_TO_NET_16(FORMAT_DISCONNECT_SEQUENCE)},
        .data = ENET_HOST_TO_NET_32(wanted->code)};
    size_t checksum_at = datagram_header_size(flags, false);
    uint8_t *commands = out + datagram_header_size(flags, wanted->crc32);
    memcpy(out, &header, checksum_at);
    memcpy(commands, &command, sizeof command);
    if (wanted->crc32) {
        uint32_t sum = ENET_HOST_TO_NET_32(
            crc32_of(out, checksum_at, wanted->connect_id, commands, commands + sizeof command));
        memcpy(out + checksum_at, &sum, sizeof sum);
    }
    return (size_t)(commands - out) + sizeof command;
}
