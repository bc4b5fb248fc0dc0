#include "cli/output/packet_lines.h"

#include <inttypes.h>

#include "cli/output/output.h"
#include "console/text/format.h"
#include "wire/value.h"

void packet_lines_begin(bool follow, bool filtered)
{
    print_line("# A sample of recent packets%s.%s",
               follow ? ", then the new ones" : "; --follow asks for every new one",
               filtered ? " Those that fail the filter are not counted as left out." : "");
}

void packet_lines_print_gap(uint64_t missed)
{
    print_line("gap: %" PRIu64 " packets were missed here", missed);
}

static void name_connection(packet_lines *self, const session_mirror *session,
                            const mirror_event *entry)
{
    if (self->has_connection && self->connection == entry->peer)
        return;
    self->has_connection = true;
    self->connection = entry->peer;
    print_line("connection: %" PRIu64, entry->peer);
    const mirror_peer *peer =
        entry->id > session->packets.restarted_at ? mirror_find_peer(session, entry->peer) : NULL;
    const pt_value *detail = peer ? pairs_find(&peer->details, "connect_data") : NULL;
    pt_value data = detail ? *detail : pt_none();
    if (detail && value_convert(&data, PT_UINT))
        print_line("connect_data: %" PRIu64, data.as.natural);
}

static void note_sampling(packet_lines *self, const packet_sample *packet)
{
    if (packet->left_out)
        print_line("left_out: %" PRIu64, packet->left_out);
    if (!packet->is_counted && !self->said_uncounted)
        print_line("gap: this session does not count the packets that it leaves out");
    self->said_uncounted |= !packet->is_counted;
}

/* A cut packet's line starts with a key, so that even a reader that does not know it skips it. */
static void print_packet(const mirror_event *entry)
{
    const packet_sample *packet = entry->packet;
    buffer line = {0};
    if (sample_kept(packet) + packet->rest_size < packet->size)
        buffer_printf(&line, "cut: %" PRIu64 " ", packet->size);
    buffer_printf(&line, "%s %u ", sample_sender(packet), packet->channel);
    format_hex(&line, packet->data, sample_kept(packet));
    if (packet->rest_size)
        format_hex(&line, packet->rest, packet->rest_size);
    buffer_puts(&line, "  # ");
    format_clock(&line, entry->time_ms);
    print_line("%s %s", buffer_text(&line), entry->kind);
    buffer_free(&line);
}

void packet_lines_print(packet_lines *self, const session_mirror *session,
                        const mirror_event *entry)
{
    if (!entry->packet) {
        bool restarted = pairs_find(&entry->details, "restarted");
        print_line("%s: %s", restarted ? "restart" : "gap", entry->text);
        self->has_connection &= !restarted;
        return;
    }
    name_connection(self, session, entry);
    note_sampling(self, entry->packet);
    print_packet(entry);
}
