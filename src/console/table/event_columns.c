/* The columns of the event, join and packet tables. */
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "console/table/column_tables.h"
#include "console/text/format.h"
#include "wire/value.h"

#define EVENT ((const mirror_event *)at->row)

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
    const char *dot = strchr(self->key, '.');
    const char *key = dot ? dot + 1 : self->key;
    return column_shown(key, pairs_find(&EVENT->details, key), at);
}

/* The peer of a join that has not ended. Its id may be another's after a restart. */
static const mirror_peer *still_here(const cell_source *at)
{
    const mirror_peer *peer = mirror_find_peer(at->session, EVENT->peer);
    bool ended = pairs_find(&EVENT->details, "cause") != NULL;
    return peer && !ended && EVENT->id > at->session->events.restarted_at ? peer : NULL;
}

static pt_value who(const column *self, const cell_source *at)
{
    const mirror_peer *peer = still_here(at);
    return peer && peer->name ? pt_text(peer->name) : detail(self, at);
}

static void as_who(const column *self, const cell_source *at, buffer *out)
{
    pt_value name = who(self, at);
    text_append_name(out, name.kind == PT_TEXT ? name.as.text : "-");
}

static pt_value seconds_stayed(const column *self, const cell_source *at)
{
    const pt_value *stayed = pairs_find(&EVENT->details, "stayed_ms");
    const mirror_peer *peer = still_here(at);
    double ms = peer ? (double)mirror_stay_ms(at->session, peer) : PT_UNKNOWN;
    (void)self;
    if (stayed)
        value_number(stayed, &ms);
    return ms >= 0 && ms < 1e15 ? pt_float(ms / 1000) : pt_none();
}

static void as_stay(const column *self, const cell_source *at, buffer *out)
{
    pt_value seconds = seconds_stayed(self, at);
    if (seconds.kind == PT_NONE)
        buffer_puts(out, "-");
    else if (seconds.as.real < 60)
        buffer_printf(out, "%.1f s", seconds.as.real);
    else
        format_span(out, (uint64_t)(seconds.as.real * 1000));
}

static pt_value cause(const column *self, const cell_source *at)
{
    return still_here(at) ? pt_text("still here") : detail(self, at);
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

const column join_columns[] = {
    {"time", "TIME", 8, false, false, 70, order, as_clock},
    {"name", "WHO", 6, true, false, 100, who, as_who},
    {"address", "ADDRESS", 21, false, false, 20, detail, NULL},
    {"stage", "GOT TO", 10, false, false, 80, detail, NULL},
    {"stayed", "STAYED", 8, false, true, 60, seconds_stayed, as_stay},
    {"cause", "CAUSE", 10, true, false, 95, cause, NULL},
    {"advice", "WHAT TO DO", 12, true, false, 50, detail, NULL},
    {"text", "EVENT", 40, true, false, 10, text, NULL},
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
