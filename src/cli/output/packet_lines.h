/* Prints packets as the lines that `peertop decode` reads. */
#ifndef CLI_OUTPUT_PACKET_LINES_H
#define CLI_OUTPUT_PACKET_LINES_H

#include "mirror/mirror.h"

/* What the lines so far have said. Zeroed, they have said nothing. */
typedef struct packet_lines {
    bool has_connection;
    pt_id connection;
    bool said_uncounted;
} packet_lines;

void packet_lines_begin(bool follow, bool filtered);
/* `entry` is a packet or a gap. */
void packet_lines_print(packet_lines *self, const session_mirror *session,
                        const mirror_event *entry);
void packet_lines_print_gap(uint64_t missed);

#endif
