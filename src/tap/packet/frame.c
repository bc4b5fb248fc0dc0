#include "tap/packet/frame.h"

#include <string.h>

#include "base/util.h"
#include "net/enet/datagram.h"

enum { TYPE_IPV4 = 0x0800, TYPE_IPV6 = 0x86DD };
enum { TYPE_VLAN = 0x8100, TYPE_OUTER_VLAN = 0x88A8, TYPE_OLD_OUTER_VLAN = 0x9100 };
enum { IP_HOP_OPTIONS = 0, IP_UDP = 17, IP_ROUTING = 43, IP_FRAGMENT = 44, IP_END_OPTIONS = 60 };
enum { VLAN_SIZE = 4, IPV4_SIZE = 20, IPV6_SIZE = 40, IPV6_EXTENSION_SIZE = 8, UDP_SIZE = 8 };

typedef struct unread {
    const uint8_t *at;
    size_t size;
} unread;

/* What follows the IP headers of a UDP datagram, or of one of its fragments. */
typedef struct ip_payload {
    unread captured;
    size_t size; /* as the header gives it */
    uint32_t id;
    size_t offset;
    bool has_more;
} ip_payload;

/* NULL if there are too few bytes. */
static const uint8_t *take(unread *self, size_t size)
{
    const uint8_t *start = self->at;
    if (self->size < size)
        return NULL;
    self->at += size;
    self->size -= size;
    return start;
}

/* False unless IP follows. */
static bool skip_link_header(frame_link link, unread *rest)
{
    static const struct {
        size_t size, type_at;
        bool has_type;
    } headers[FRAME_LINKS] = {[FRAME_ETHERNET] = {.size = 14, .has_type = true, .type_at = 12},
                              [FRAME_LINUX_COOKED] = {.size = 16, .has_type = true, .type_at = 14},
                              [FRAME_LINUX_COOKED_V2] = {.size = 20, .has_type = true},
                              [FRAME_BSD_LOOPBACK] = {.size = 4}};
    const uint8_t *header = take(rest, headers[link].size);
    if (!header || !headers[link].has_type)
        return header != NULL;
    uint16_t type = datagram_u16(header + headers[link].type_at);
    while (type == TYPE_VLAN || type == TYPE_OUTER_VLAN || type == TYPE_OLD_OUTER_VLAN) {
        const uint8_t *tag = take(rest, VLAN_SIZE);
        type = tag ? datagram_u16(tag + 2) : 0;
    }
    return type == TYPE_IPV4 || type == TYPE_IPV6;
}

static socket_address ipv4_at(const uint8_t *bytes)
{
    uint32_t ip;
    memcpy(&ip, bytes, sizeof ip);
    return socket_address_from_ipv4(ip, 0);
}

static bool read_ipv4(unread rest, udp_datagram *out, ip_payload *payload)
{
    size_t header_size = (size_t)(rest.at[0] & 0xF) * 4;
    const uint8_t *header = header_size >= IPV4_SIZE ? take(&rest, header_size) : NULL;
    if (!header || header[9] != IP_UDP || datagram_u16(header + 2) < header_size)
        return false;
    uint16_t position = datagram_u16(header + 6);
    out->from = ipv4_at(header + 12);
    out->to = ipv4_at(header + 16);
    *payload = (ip_payload){.captured = rest,
                            .size = datagram_u16(header + 2) - header_size,
                            .id = datagram_u16(header + 4),
                            .offset = (size_t)(position & 0x1FFF) * FRAGMENT_UNIT,
                            .has_more = position & 0x2000};
    return true;
}

static socket_address ipv6_at(const uint8_t *bytes)
{
    socket_address address = {.is_ipv6 = true};
    memcpy(address.ip, bytes, sizeof address.ip);
    return address;
}

static bool read_ipv6(unread rest, udp_datagram *out, ip_payload *payload)
{
    const uint8_t *header = take(&rest, IPV6_SIZE);
    if (!header)
        return false;
    out->from = ipv6_at(header + 8);
    out->to = ipv6_at(header + 24);
    uint8_t next = header[6];
    while (next == IP_HOP_OPTIONS || next == IP_ROUTING || next == IP_END_OPTIONS) {
        const uint8_t *extension = take(&rest, IPV6_EXTENSION_SIZE);
        if (!extension || !take(&rest, (size_t)extension[1] * IPV6_EXTENSION_SIZE))
            return false;
        next = extension[0];
    }
    const uint8_t *piece = next == IP_FRAGMENT ? take(&rest, IPV6_EXTENSION_SIZE) : NULL;
    size_t extensions_size = (size_t)(rest.at - header) - IPV6_SIZE;
    if ((piece ? piece[0] : next) != IP_UDP || datagram_u16(header + 4) < extensions_size)
        return false;
    *payload = (ip_payload){.captured = rest, .size = datagram_u16(header + 4) - extensions_size};
    if (piece) {
        payload->id = datagram_u32(piece + 4);
        payload->offset = datagram_u16(piece + 2) & 0xFFF8U;
        payload->has_more = piece[3] & 1;
    }
    return true;
}

static bool read_ip(unread rest, udp_datagram *out, ip_payload *payload)
{
    unsigned version = rest.size ? rest.at[0] >> 4 : 0;
    if (version == 4)
        return read_ipv4(rest, out, payload);
    return version == 6 && read_ipv6(rest, out, payload);
}

static bool read_ports(unread udp, udp_datagram *out)
{
    const uint8_t *ports = take(&udp, 4);
    if (!ports)
        return false;
    out->from.port = datagram_u16(ports);
    out->to.port = datagram_u16(ports + 2);
    return true;
}

static frame_content read_udp(unread udp, udp_datagram *out)
{
    size_t size = udp.size >= UDP_SIZE ? datagram_u16(udp.at + 4) : 0;
    if (size < UDP_SIZE || size > udp.size)
        return FRAME_OTHER;
    read_ports(udp, out);
    out->data = udp.at + UDP_SIZE;
    out->size = size - UDP_SIZE;
    return FRAME_DATAGRAM;
}

static frame_content read_fragment(frame_parser *self, const ip_payload *payload, udp_datagram *out)
{
    bool has_ports = payload->offset == 0 && read_ports(payload->captured, out);
    fragment piece = {.key.id = payload->id,
                      .time_us = out->time_us,
                      .offset = payload->offset,
                      .is_last = !payload->has_more,
                      .is_wanted = has_ports && udp_datagram_has_port(out, self->port),
                      .data = payload->captured.at,
                      .size = payload->size};
    memcpy(piece.key.from, out->from.ip, sizeof piece.key.from);
    memcpy(piece.key.to, out->to.ip, sizeof piece.key.to);
    const partial_datagram *whole = fragments_add(&self->fragments, &piece);
    return whole ? read_udp((unread){.at = whole->data, .size = whole->size}, out) : FRAME_OTHER;
}

frame_content frame_parse(frame_parser *self, const captured_frame *frame, udp_datagram *out)
{
    unread rest = {.at = frame->data, .size = frame->size};
    ip_payload payload = {0};
    *out = (udp_datagram){.time_us = frame->time_us};
    if (!skip_link_header(frame->link, &rest) || !read_ip(rest, out, &payload))
        return FRAME_OTHER;
    if (payload.captured.size < payload.size) {
        bool has_ports = payload.offset == 0 && read_ports(payload.captured, out);
        return frame->is_cut && has_ports ? FRAME_CUT_DATAGRAM : FRAME_OTHER;
    }
    payload.captured.size = payload.size; /* Ethernet pads a short frame */
    if (payload.offset || payload.has_more)
        return read_fragment(self, &payload, out);
    return read_udp(payload.captured, out);
}
