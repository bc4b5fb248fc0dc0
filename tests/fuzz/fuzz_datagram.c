/* Feeds raw ENet datagrams to the acknowledgement parser and the link meter, by placing them in the
 * ENetHost's receive buffer. Its one peer has port 0, so no probe can be sent. */
#include "fuzz/support/harness.h"
#include "net/enet/host_monitor.h"
#include "net/enet/probe.h"

enum { RANGE_CODER = 1, CHECKSUM = 2, STRANGER = 4, NEXT_SECOND = 8 }; /* a part's flags */

static ENetHost *host;
static ENetCompressor coder;

void fuzz_prepare(void)
{
    uint8_t acks[64] = {0};
    uint8_t datagram[2 + sizeof acks] = {0};
    expect(enet_initialize() == 0 && (host = enet_host_create(NULL, 2, 2, 0, 0)));
    expect(enet_host_compress_with_range_coder(host) == 0);
    coder = host->compressor;
    host->peers[0].state = ENET_PEER_STATE_CONNECTED;
    for (size_t at = 0; at < sizeof acks; at += sizeof(ENetProtocolAcknowledge))
        acks[at] = ENET_PROTOCOL_COMMAND_ACKNOWLEDGE;
    acks[1] = DATAGRAM_CONTROL_CHANNEL; /* the answer to a probe */
    acks[4] = 0x80;
    buffer input = {0};
    memcpy(datagram + 2, acks, sizeof acks);
    append_part(&input, NEXT_SECOND, datagram, sizeof datagram);
    datagram[0] = ENET_PROTOCOL_HEADER_FLAG_COMPRESSED >> 8;
    size_t size = coder.compress(coder.context, &(ENetBuffer){.data = acks, .dataLength = 64}, 1,
                                 sizeof acks, datagram + 2, sizeof acks);
    expect(size > 0);
    append_part(&input, RANGE_CODER, datagram, 2 + size);
    seed_buffer(&input);
}

static void receive(const part *next)
{
    host->compressor = next->flags & RANGE_CODER ? coder : (ENetCompressor){0};
    host->checksum = next->flags & CHECKSUM ? enet_crc32 : NULL;
    host->receivedAddress.port = next->flags & STRANGER ? 1 : 0;
    uint8_t *received = host->receivedData = exact_copy(next->body);
    host->receivedDataLength = next->body.size;
    const ENetPeer *sender = datagram_sender(host);
    expect(!sender || (sender == &host->peers[0] && !(next->flags & STRANGER)));
    if (host->intercept(host, NULL) == 0 && sender) {
        datagram_body cursor;
        datagram_read_body(host, host->checksum != NULL, &cursor);
        for (datagram_ack ack; datagram_next_ack(&cursor, &ack);)
            expect(!probe_is_answer(sender, &ack));
    }
    free(received);
}

void fuzz_one(bytes input)
{
    uint64_t now_ms = host->serviceTime = 3000;
    host_monitor *watcher = xcheck(host_monitor_install(host));
    link_meter *figures = watcher->meter;
    expect(link_meter_follow(figures, &host->peers[0], now_ms));
    for (part next; take_part(&input, &next);) {
        receive(&next);
        if (next.flags & NEXT_SECOND) {
            host->bandwidthThrottleEpoch = host->serviceTime += 1000;
            link_meter_update(figures, now_ms += 1000);
        }
        pt_link link = link_meter_figures(figures, &host->peers[0]);
        expect(link.loss_pct <= 100 && link.rtt_ms <= 30000 && link.jitter_ms <= 30000);
    }
    host_monitor_remove(watcher);
    host->bandwidthThrottleEpoch = 0;
}
