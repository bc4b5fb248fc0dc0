/* The columns of the event and packet tables. */
#include <string.h>

#include "console/column_tables.h"
#include "console/format.h"

#define EVENT ((const model_event *)at->row)

/* By arrival, which is by time even when the session's clock steps. */
static pt_value order(const column *self, const cell_source *at)
{
    (void)self;
    return pt_uint(EVENT->id);
}

static void as_clock(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    format_clock(out, EVENT->time_ms);
}

static pt_value kind(const column *self, const cell_source *at)
{
    (void)self;
    return pt_text(EVENT->kind);
}

static pt_value peer(const column *self, const cell_source *at)
{
    (void)self;
    return EVENT->peer ? pt_uint(EVENT->peer) : pt_none();
}

static pt_value text(const column *self, const cell_source *at)
{
    (void)self;
    return pt_text(EVENT->text);
}

static pt_value detail(const column *self, const cell_source *at)
{
    const char *key = strchr(self->key, '.') + 1;
    return column_shown(key, pairs_find(&EVENT->details, key), at);
}

static pt_value sender(const column *self, const cell_source *at)
{
    (void)self;
    return EVENT->packet ? pt_text(sample_sender(EVENT->packet)) : pt_none();
}

static pt_value channel(const column *self, const cell_source *at)
{
    (void)self;
    return EVENT->packet ? pt_uint(EVENT->packet->channel) : pt_none();
}

static pt_value delivery(const column *self, const cell_source *at)
{
    (void)self;
    return EVENT->packet ? pt_text(EVENT->packet->delivery) : pt_none();
}

static pt_value size(const column *self, const cell_source *at)
{
    (void)self;
    return EVENT->packet ? pt_uint(EVENT->packet->size) : pt_none();
}

/* The first eight bytes as one number, which sorts packets of one type together. */
static pt_value leading_bytes(const column *self, const cell_source *at)
{
    (void)self;
    uint64_t number = 0;
    if (!EVENT->packet)
        return pt_none();
    for (size_t i = 0; i < sizeof number; i++)
        number = number << 8 | EVENT->packet->data[i];
    return pt_uint(number);
}

static void as_hex(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    if (EVENT->packet)
        format_hex(out, EVENT->packet->data, sample_kept(EVENT->packet));
}

const column event_detail_column = {"", "", 6, true, false, 65, detail, NULL};

/* key, title, width, stretches, right, priority, value, format */
const column event_columns[] = {
    {"time", "TIME", 8, false, false, 90, order, as_clock},
    {"kind", "KIND", 8, true, false, 60, kind, NULL},
    {"peer", "PEER", 5, false, true, 30, peer, NULL},
    {"text", "EVENT", 40, true, false, 100, text, NULL},
    {.key = ""},
};

const column packet_columns[] = {
    {"time", "TIME", 8, false, false, 90, order, as_clock},
    {"peer", "PEER", 4, false, true, 50, peer, NULL},
    {"from", "FROM", 6, false, false, 60, sender, NULL},
    {"channel", "CH", 2, false, true, 30, channel, NULL},
    {"delivery", "DELIVERY", 8, true, false, 20, delivery, NULL},
    {"size", "SIZE", 4, false, true, 40, size, NULL},
    {"kind", "KIND", 8, true, false, 100, kind, NULL},
    {"hex", "HEX", 8, true, false, 70, leading_bytes, as_hex},
    {"fields", "FIELDS", 12, true, false, 80, text, NULL},
    {.key = ""},
};
