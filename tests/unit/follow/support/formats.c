#include "unit/follow/support/formats.h"

#include <stdint.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

/* Pairs of a count and a byte. */
static size_t write_runs(const uint8_t *in, size_t size, uint8_t *out, size_t limit)
{
    size_t written = 0;
    for (size_t at = 0; at < size; at += out[written - 2]) {
        uint8_t count = 1;
        while (count < UINT8_MAX && at + count < size && in[at + count] == in[at])
            count++;
        if (written + 2 > limit)
            return 0;
        out[written++] = count;
        out[written++] = in[at];
    }
    return written;
}

static size_t read_runs(const uint8_t *in, size_t size, uint8_t *out, size_t limit)
{
    size_t written = 0;
    for (size_t at = 0; at + 1 < size && written + in[at] <= limit; at += 2) {
        memset(out + written, in[at + 1], in[at]);
        written += in[at];
    }
    return written;
}

static size_t shrink(void *context, const ENetBuffer *buffers, size_t count, size_t size,
                     uint8_t *out, size_t limit)
{
    host_codec codec = *(const host_codec *)context;
    uint8_t in[ENET_PROTOCOL_MAXIMUM_MTU] = {0};
    for (size_t i = 0, at = 0; i < count; at += buffers[i++].dataLength)
        memcpy(in + at, buffers[i].data, buffers[i].dataLength);
    if (codec == CODEC_RUNS)
        return write_runs(in, size, out, limit);
    uLongf written = limit;
    if (codec == CODEC_ZLIB)
        return compress(out, &written, in, size) == Z_OK ? written : 0;
    written = ZSTD_compress(out, limit, in, size, 1);
    return ZSTD_isError(written) ? 0 : written;
}

static size_t expand(void *context, const uint8_t *in, size_t size, uint8_t *out, size_t limit)
{
    host_codec codec = *(const host_codec *)context;
    if (codec == CODEC_RUNS)
        return read_runs(in, size, out, limit);
    uLongf written = limit;
    if (codec == CODEC_ZLIB)
        return uncompress(out, &written, in, size) == Z_OK ? written : 0;
    written = ZSTD_decompress(out, limit, in, size);
    return ZSTD_isError(written) ? 0 : written;
}

/* The hardest to tell from CRC-32: for datagrams of one size, it is a CRC-32 with another id. */
static enet_uint32 inverted_crc32(const ENetBuffer *buffers, size_t count)
{
    return ~enet_crc32(buffers, count);
}

void host_set_format(ENetHost *host, host_format format)
{
    static const ENetChecksumCallback sums[] = {NULL, enet_crc32, inverted_crc32};
    static host_codec codecs[] = {CODEC_NONE, CODEC_RANGE, CODEC_ZLIB, CODEC_ZSTD, CODEC_RUNS};
    host->checksum = sums[format.sum];
    if (format.codec == CODEC_RANGE)
        enet_host_compress_with_range_coder(host);
    else if (format.codec != CODEC_NONE)
        enet_host_compress(host, &(ENetCompressor){.context = &codecs[format.codec],
                                                   .compress = shrink,
                                                   .decompress = expand});
}
