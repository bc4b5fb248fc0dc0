/* The Packets view: a sample of the game's traffic, newest first, as hex and decoded. */
#include <inttypes.h>

#include "tui/views/events.h"

enum { WIDE_DUMP_BYTES = 16, WIDE_DUMP_COLUMNS = 74 };

static bool has_tab(const dashboard *self)
{
    return dashboard_shown(self)->packets.last > 0;
}

/* Draws one line of a hex dump: the offset, then `count` bytes in hex and in ASCII. */
static void dump_line(const packet_sample *packet, size_t start, size_t count, line_writer line)
{
    size_t end = MIN(start + count, sample_kept(packet));
    line_writer_printf(&line, TONE_FAINT, "  %04zx ", start);
    for (size_t i = start; i < end; i++)
        line_writer_printf(&line, TONE_TEXT, " %02x", packet->data[i]);
    line_writer_skip(&line, (int)(3 * (start + count - end)) + 2);
    for (size_t i = start; i < end; i++) {
        uint8_t byte = packet->data[i];
        line_writer_printf(&line, TONE_LABEL, "%c", byte >= ' ' && byte <= '~' ? byte : '.');
    }
}

static void write_detail(dashboard *self, const void *row, scroll_text *out)
{
    const mirror_event *entry = row;
    const packet_sample *packet = entry->packet;
    scroll_text_heading(out, "Packet");
    events_write_summary(self, entry, out);
    if (packet) {
        buffer size = {0};
        scroll_text_entry(out, "from", TONE_TEXT, sample_sender(packet));
        scroll_text_entry(out, "channel", TONE_TEXT,
                          text_printf("%u, %s", packet->channel, packet->delivery).text);
        buffer_printf(&size, "%" PRIu64 " B", packet->size);
        if (packet->size > SAMPLE_BYTES)
            buffer_printf(&size, ", of which the first %d were kept", SAMPLE_BYTES);
        scroll_text_take_entry(out, "size", TONE_TEXT, &size);
    }
    scroll_text_entry(out, "fields", TONE_TEXT, *entry->text ? entry->text : "none");
    if (!packet || packet->size == 0)
        return;
    size_t count = out->within.width >= WIDE_DUMP_COLUMNS ? WIDE_DUMP_BYTES : WIDE_DUMP_BYTES / 2;
    scroll_text_heading(out, "Bytes");
    for (size_t start = 0; start < sample_kept(packet); start += count)
        dump_line(packet, start, count, scroll_text_line(out));
}

const view packets_view = {
    .title = "Packets",
    .rows = ROWS_PACKETS,
    .source = TABLE_PACKETS,
    .selection = SELECT_NEWEST,
    .when_empty =
        "The session has shown no packets. wrap, tap and the gateway show a sample, and a "
        "game may report its own.",
    .has_tab = has_tab,
    .why_withheld = packets_withheld,
    .fixed_columns = {.columns = "time, peer, from, channel, size, kind, hex, fields",
                      .sort = "-time"},
    .filter_example = "from=player size>100",
    .peer_of = events_peer_of,
    .tone_of = events_tone_of,
    .write_detail = write_detail,
};
