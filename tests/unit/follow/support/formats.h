/* Gives an ENet host one of the compressors and checksums that games use. */
#ifndef TESTS_UNIT_FOLLOW_FORMATS_H
#define TESTS_UNIT_FOLLOW_FORMATS_H

#include <enet/enet.h>

/* The last of each is one that peertop does not know. */
typedef enum host_codec { CODEC_NONE, CODEC_RANGE, CODEC_ZLIB, CODEC_ZSTD, CODEC_RUNS } host_codec;
typedef enum host_sum { SUM_NONE, SUM_CRC32, SUM_INVERTED_CRC32 } host_sum;

typedef struct host_format {
    host_codec codec;
    host_sum sum;
} host_format;

void host_set_format(ENetHost *host, host_format format);

#endif
