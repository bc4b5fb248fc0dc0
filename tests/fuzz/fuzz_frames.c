/* Feeds captured frames to the tap's parser of link, IP and UDP headers. A part's flags give the
 * link type, whether the snap length cut it, and the time since the last. */
#include "base/util.h"
#include "fuzz/support/harness.h"
#include "tap/packet/frame.h"

enum { PORT = 28785, IS_CUT = 8, TIME_SHIFT = 4, TIME_UNIT_US = 250000 };

static void append_u16(buffer *out, size_t number)
{
    buffer_append(out, (uint8_t[]){(uint8_t)(number >> 8), (uint8_t)number}, 2);
}

/* Appends the bytes from `start` to `end` of a datagram, as an IPv4 or IPv6 fragment. */
static void append_ip(buffer *out, bool is_ipv6, const buffer *udp, size_t start, size_t end)
{
    bool has_more = end < udp->size;
    if (is_ipv6) {
        buffer_append(out, (uint8_t[4]){0x60}, 4);
        append_u16(out, 16 + end - start);
        buffer_append(out, (uint8_t[44]){[34] = 44, [42] = 17}, 44); /* hop options, fragment */
        append_u16(out, start | has_more);
        buffer_append(out, (uint8_t[4]){0}, 4);
    } else {
        append_u16(out, 0x4500);
        append_u16(out, 20 + end - start);
        append_u16(out, 0);
        append_u16(out, start / 8 | (size_t)has_more << 13);
        buffer_append(out, (uint8_t[12]){[1] = 17}, 12);
    }
    buffer_append(out, udp->data + start, end - start);
}

static void append_datagram(buffer *input, frame_link link, bool is_ipv6, size_t size)
{
    static const struct {
        uint8_t data[20];
        size_t size;
    } headers[FRAME_LINKS] = {[FRAME_ETHERNET] = {.data = {[12] = 0x81, [16] = 8}, .size = 18},
                              [FRAME_LINUX_COOKED] = {.data = {[14] = 8}, .size = 16},
                              [FRAME_LINUX_COOKED_V2] = {.data = {8}, .size = 20},
                              [FRAME_BSD_LOOPBACK] = {.size = 4}};
    buffer udp = {0}, frame = {0};
    append_u16(&udp, 1);
    append_u16(&udp, PORT);
    append_u16(&udp, 8 + size);
    append_u16(&udp, 0);
    for (size_t i = 0; i < size; i++)
        buffer_append(&udp, &(uint8_t){(uint8_t)(size + i)}, 1);
    for (size_t start = 0; start < udp.size; start += 24) {
        buffer_truncate(&frame, 0);
        buffer_append(&frame, headers[link].data, headers[link].size);
        append_ip(&frame, is_ipv6, &udp, start, MIN(start + 24, udp.size));
        append_part(input, link, frame.data, frame.size);
    }
    buffer_free(&udp);
    buffer_free(&frame);
}

/* Returns whether it gave a datagram. */
static bool parse(frame_parser *parser, part next, uint64_t now_us)
{
    uint8_t *copy = exact_copy(next.body);
    const captured_frame frame = {.link = (frame_link)(next.flags % IS_CUT % FRAME_LINKS),
                                  .time_us = now_us,
                                  .data = copy,
                                  .size = next.body.size,
                                  .is_cut = next.flags & IS_CUT};
    udp_datagram datagram;
    frame_content content = frame_parse(parser, &frame, &datagram);
    expect(content != FRAME_CUT_DATAGRAM || frame.is_cut);
    if (content == FRAME_DATAGRAM) {
        expect(datagram.size < MAX(frame.size, FRAGMENTS_MAX_SIZE));
        free(exact_copy((bytes){.data = datagram.data, .size = datagram.size}));
    }
    free(copy);
    return content == FRAME_DATAGRAM;
}

static size_t count_datagrams(bytes input)
{
    static frame_parser parser;
    size_t frames = 0, datagrams = 0;
    uint64_t now_us = 0;
    memset(&parser, 0, sizeof parser);
    parser.port = PORT;
    for (part next; take_part(&input, &next); frames++) {
        now_us += (uint64_t)(next.flags >> TIME_SHIFT) * TIME_UNIT_US;
        datagrams += parse(&parser, next, now_us);
    }
    expect(parser.fragments.incomplete <= frames);
    return datagrams;
}

void fuzz_prepare(void)
{
    for (unsigned i = 0; i < 2 * FRAME_LINKS; i++) {
        buffer input = {0};
        for (size_t size = 10; size <= 50; size += 20)
            append_datagram(&input, (frame_link)(i / 2), i % 2, size);
        expect(count_datagrams((bytes){.data = (uint8_t *)input.data, .size = input.size}) == 3);
        seed_buffer(&input);
    }
}

void fuzz_one(bytes input)
{
    count_datagrams(input);
}
