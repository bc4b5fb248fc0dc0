/* Feeds raw datagrams to the gateway's detection of compression, checksums and packet sizes, by
 * placing them in the ENetHost's receive buffer. It is never serviced, so nothing is sent. */
#include "fuzz/support/harness.h"
#include "gateway/proxy/datagram_format.h"

static ENetHost *host;

void fuzz_prepare(void)
{
    uint8_t connect[4 + sizeof(ENetProtocolConnect)] = {0x8f, 0xff, 0, 0, 0x82, 0xff};
    uint8_t compressed[sizeof connect] = {0xcf, 0xff};
    const uint8_t fragment[2 + sizeof(ENetProtocolSendFragment)] = {[2] = 0x88, [18] = 1};
    expect(enet_initialize() == 0 && (host = enet_host_create(NULL, 1, 1, 0, 0)));
    datagram_format_prepare_host(host, xcheck(enet_range_coder_create()));
    ENetBuffer command = {.data = connect + 4, .dataLength = sizeof connect - 4};
    size_t size = enet_range_coder_compress(host->compressor.context, &command, 1,
                                            command.dataLength, compressed + 4, command.dataLength);
    expect(size > 0);
    seed(connect, sizeof connect);
    seed(compressed, 4 + size);
    seed(fragment, sizeof fragment);
}

void fuzz_one(bytes input)
{
    host->receivedData = exact_copy(input);
    host->receivedDataLength = input.size;
    connect_format format = datagram_format_of_connect(host);
    for (int crc32 = 0; crc32 < 2; crc32++) {
        datagram_format_set_checksum(host, crc32);
        datagram_summary summary = datagram_format_summarise(host);
        if (format.kind == CONNECT_READABLE && format.crc32 == crc32)
            expect(summary.readable && summary.compressed == format.range_coder);
    }
    free(host->receivedData);
}
