/* Counts a capture's datagrams by UDP port, for a user who has named the wrong one. */
#ifndef TAP_PORT_COUNTS_H
#define TAP_PORT_COUNTS_H

#include "base/buffer.h"
#include "tap/packet/frame.h"

/* Zeroed, it is empty. */
typedef struct port_counts {
    uint64_t to[UINT16_MAX + 1], from[UINT16_MAX + 1];
} port_counts;

void port_counts_add(port_counts *self, const udp_datagram *datagram);
/* Appends the busiest ports other than `except`, with their counts; nothing if there are none. */
void port_counts_describe(const port_counts *self, uint16_t except, buffer *out);

#endif
