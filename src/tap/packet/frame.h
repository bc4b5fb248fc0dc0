/* Finds the UDP datagram in a captured frame. Checksums are not checked, because a frame is often
 * captured before the network card fills them in. */
#ifndef TAP_PACKET_FRAME_H
#define TAP_PACKET_FRAME_H

#include "os/socket_address.h"
#include "tap/packet/fragments.h"

typedef enum frame_link {
    FRAME_ETHERNET,
    FRAME_LINUX_COOKED,
    FRAME_LINUX_COOKED_V2,
    FRAME_RAW_IP,
    FRAME_BSD_LOOPBACK,
    FRAME_LINKS
} frame_link;

typedef struct captured_frame {
    frame_link link;
    uint64_t time_us;
    const uint8_t *data;
    size_t size;
    bool is_cut; /* by the snap length */
} captured_frame;

typedef struct udp_datagram {
    uint64_t time_us;
    socket_address from, to;
    const uint8_t *data;
    size_t size;
} udp_datagram;

typedef enum frame_content {
    FRAME_OTHER, /* not UDP, malformed, or a fragment that completes nothing */
    FRAME_DATAGRAM,
    FRAME_CUT_DATAGRAM /* the snap length cut it, so only its addresses and ports are set */
} frame_content;

/* Start with only `port` filled in. */
typedef struct frame_parser {
    uint16_t port; /* whose datagrams `fragments.incomplete` counts */
    fragments fragments;
} frame_parser;

/* `out` points into the frame or the parser, until the next call. */
frame_content frame_parse(frame_parser *self, const captured_frame *frame, udp_datagram *out);

static inline bool udp_datagram_has_port(const udp_datagram *datagram, uint16_t port)
{
    return datagram->from.port == port || datagram->to.port == port;
}

#endif
