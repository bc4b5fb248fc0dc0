#include "follow/protocol/format.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "app/xalloc.h"

enum {
    ZLIB_OR_GZIP = 32 + MAX_WBITS,
    DTLS_HEADER_SIZE = 13,
    /* After this many, the server has another compressor, and only codecs with a signature are
     * tried. The range coder is slow, and makes commands of about 3 in 100,000 foreign datagrams.
     */
    MAX_MISSES = 8
};

struct format_detector {
    /* As the server last used them. */
    bool has_checksum, knows_checksum;
    size_t codec; /* a position in `codecs` */
    bool knows_codec;
    unsigned misses; /* compressed datagrams in a row that could not be read */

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

static const struct {
    size_t (*expand)(format_detector *self, const uint8_t *data, size_t size, uint8_t *out,
                     size_t limit);
    bool has_signature; /* if not, it expands almost any bytes to something */
} codecs[] = {{.expand = expand_zlib, .has_signature = true},
              {.expand = expand_zstd, .has_signature = true},
              {.expand = expand_range}};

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
    out->session = (uint8_t)(flags >> ENET_PROTOCOL_HEADER_SESSION_SHIFT) % FORMAT_SESSIONS;
    out->compressed = flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED;
    out->has_time = flags & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME;
    out->time = datagram_u16(data + 2);
    out->raw = data;
    out->size = size;
    return true;
}

datagram_command format_first_command(parsed_datagram *datagram)
{
    const uint8_t *start = datagram->body.at;
    datagram_command first = {0};
    datagram_next_command(&datagram->body, &first);
    datagram->body.at = start;
    return first;
}

bool format_is_dtls(const uint8_t *data, size_t size)
{
    return size > DTLS_HEADER_SIZE && data[0] >= 20 && data[0] <= 23 && data[1] == 0xFE &&
           (data[2] == 0xFF || data[2] == 0xFD) && data[3] == 0 &&
           datagram_u16(data + 11) <= size - DTLS_HEADER_SIZE;
}

/* Whether it has the flags and channel that ENet gives its kind. */
static bool is_usual(const datagram_command *command)
{
    switch (*command->at) {
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED:
        return true;
    case ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED:
        return command->channel == DATAGRAM_CONTROL_CHANNEL;
    default:
        return command->channel == DATAGRAM_CONTROL_CHANNEL &&
               *command->at == (command->kind | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE);
    }
}

/* Whether usual commands fill it. Merely well-formed ones are not enough to tell the format: one
 * checksum in 64 reads as a ping with odd flags or an odd channel. */
static bool is_usual_body(datagram_body *body)
{
    const uint8_t *start = body->at;
    bool usual = start != body->end;
    for (datagram_command command; usual && body->at != body->end;)
        usual = datagram_next_command(body, &command) && is_usual(&command);
    body->at = start;
    return usual;
}

/* What follows a datagram's header. */
typedef struct payload {
    const uint8_t *data;
    size_t size;
    size_t limit; /* on its expanded size */
} payload;

static bool expand(format_detector *self, size_t codec, payload in, datagram_body *out)
{
    size_t size = codecs[codec].expand(self, in.data, in.size, out->expanded, in.limit);
    out->at = out->expanded;
    out->end = out->at + (size <= in.limit ? size : 0);
    return out->end != out->at;
}

/* Returns the position of the codec that gives commands, or COUNT(codecs). */
static size_t find_codec(format_detector *self, payload in, bool trusts_signature,
                         datagram_body *out)
{
    for (size_t i = 0; i < COUNT(codecs); i++) {
        size_t codec = (self->codec + i) % COUNT(codecs);
        if (self->misses == MAX_MISSES && !codecs[codec].has_signature)
            continue;
        if (expand(self, codec, in, out) &&
            ((trusts_signature && codecs[codec].has_signature) || is_usual_body(out)))
            return codec;
    }
    return COUNT(codecs);
}

size_t format_decompress(format_detector *self, const uint8_t *data, size_t size,
                         datagram_body *out)
{
    const payload in = {.data = data, .size = size, .limit = sizeof out->expanded};
    return find_codec(self, in, false, out) < COUNT(codecs) ? (size_t)(out->end - out->at) : 0;
}

static size_t header_size(const parsed_datagram *datagram, bool has_checksum)
{
    return datagram_header_size(datagram_u16(datagram->raw), has_checksum);
}

/* Also makes it the body, which is right unless the datagram is compressed. */
static bool find_payload(parsed_datagram *datagram, bool has_checksum, payload *out)
{
    size_t header = header_size(datagram, has_checksum);
    if (datagram->size <= header)
        return false;
    *out = (payload){.data = datagram->raw + header,
                     .size = datagram->size - header,
                     .limit = sizeof datagram->body.expanded - header};
    datagram->has_checksum = has_checksum;
    datagram->body.at = out->data;
    datagram->body.end = out->data + out->size;
    return true;
}

bool format_read_player_body(format_detector *self, bool has_checksum, parsed_datagram *datagram)
{
    payload in;
    if (!find_payload(datagram, has_checksum, &in))
        return false;
    if (!datagram->compressed)
        return true;
    if (self->knows_codec)
        return expand(self, self->codec, in, &datagram->body);
    return find_codec(self, in, true, &datagram->body) < COUNT(codecs);
}

static bool read_server_body_as(format_detector *self, bool has_checksum, parsed_datagram *datagram)
{
    payload in;
    if (!find_payload(datagram, has_checksum, &in))
        return false;
    if (!datagram->compressed)
        return is_usual_body(&datagram->body);
    size_t codec = find_codec(self, in, false, &datagram->body);
    /* ENet sends the compressed form only if it is shorter. */
    if (codec == COUNT(codecs) || (size_t)(datagram->body.end - datagram->body.at) <= in.size)
        return false;
    self->codec = codec;
    self->knows_codec = true;
    self->misses = 0;
    return true;
}

/* A few datagrams read both ways: one that starts with a ping, and one whose checksum looks like a
 * ping. The way that last worked decides. Before that, only the answer to a connect is taken to
 * have a checksum. */
bool format_read_server_body(format_detector *self, parsed_datagram *datagram)
{
    bool is_summed_answer =
        !self->knows_checksum && read_server_body_as(self, true, datagram) &&
        format_first_command(datagram).kind == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT;
    if (!is_summed_answer && !read_server_body_as(self, self->has_checksum, datagram) &&
        !read_server_body_as(self, !self->has_checksum, datagram))
        return false;
    self->has_checksum = datagram->has_checksum;
    self->knows_checksum = true;
    return true;
}

bool format_has_checksum(const format_detector *self, bool otherwise)
{
    return self->knows_checksum ? self->has_checksum : otherwise;
}

bool format_knows_compression(const format_detector *self)
{
    return self->knows_codec;
}

void format_forget_compression(format_detector *self)
{
    self->knows_codec = false;
    self->misses += self->misses < MAX_MISSES;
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
