#include "tap/port_counts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "app/xalloc.h"
#include "base/util.h"

enum { LISTED_PORTS = 6 };

typedef struct port_total {
    unsigned port;
    uint64_t datagrams;
} port_total;

void port_counts_add(port_counts *self, const udp_datagram *datagram)
{
    self->to[datagram->to.port]++;
    self->from[datagram->from.port]++;
}

/* Among equals the lower port comes first, since a player's is usually high. */
static int busiest_first(const void *left, const void *right)
{
    const port_total *a = left, *b = right;
    if (a->datagrams != b->datagrams)
        return a->datagrams > b->datagrams ? -1 : 1;
    return (int)a->port - (int)b->port;
}

void port_counts_describe(const port_counts *self, uint16_t except, buffer *out)
{
    port_total *totals = xcalloc(COUNT(self->to), sizeof *totals);
    size_t count = 0;
    for (unsigned port = 0; port < COUNT(self->to); port++)
        if (port != except && (self->to[port] || self->from[port]))
            totals[count++] =
                (port_total){.port = port, .datagrams = self->to[port] + self->from[port]};
    qsort(totals, count, sizeof *totals, busiest_first);
    for (size_t i = 0; i < MIN(count, LISTED_PORTS); i++)
        buffer_printf(out, "%s%u (%" PRIu64 ")", i ? ", " : "", totals[i].port,
                      totals[i].datagrams);
    if (count > LISTED_PORTS)
        buffer_printf(out, " and %zu more", count - LISTED_PORTS);
    free(totals);
}
