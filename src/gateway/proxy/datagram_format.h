/* Detects the compression, checksum and packet sizes of the raw datagram that a host has just
 * received. ENet negotiates none of them, and silently ignores a mismatch. */
#ifndef GATEWAY_PROXY_DATAGRAM_FORMAT_H
#define GATEWAY_PROXY_DATAGRAM_FORMAT_H

#include "net/address.h"

typedef enum connect_kind {
    CONNECT_NONE, /* not a connect */
    CONNECT_READABLE,
    CONNECT_OTHER_COMPRESSOR,
    CONNECT_OTHER_CHECKSUM,
    CONNECT_DTLS
} connect_kind;

typedef struct connect_format {
    connect_kind kind;
    bool range_coder, crc32;
} connect_format;

typedef struct datagram_summary {
    bool compressed;
    bool readable;         /* its commands fill it exactly */
    uint32_t largest_size; /* of the packets that it has a fragment of */
    bool largest_is_reliable;
} datagram_summary;

/* Lets the host decompress the range coder, which the next two need. It still sends uncompressed,
 * which every ENet can read. `coder`, from enet_range_coder_create(), must outlive the host. */
void datagram_format_prepare_host(ENetHost *host, void *coder);
connect_format datagram_format_of_connect(const ENetHost *host);
/* For a datagram from a connected peer, which has a checksum if the host has one. */
datagram_summary datagram_format_summarise(const ENetHost *host);
void datagram_format_set_compression(ENetHost *host, bool range_coder);
void datagram_format_set_checksum(ENetHost *host, bool crc32);

#endif
