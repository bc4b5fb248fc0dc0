/* The columns of the event, join and packet tables. column.h says how to add one. */
#include <string.h>

#include "console/table/column.h"
#include "console/text/format.h"
#include "console/text/severity.h"
#include "wire/value.h"

#define EVENT ((const mirror_event *)at->row)

/* The time column sorts by arrival, which stays in order even if the session's clock is changed. */
COLUMN_VALUE(arrival, pt_uint(EVENT->id))
COLUMN_VALUE(event_time, column_time(EVENT->time_ms))
COLUMN_VALUE(kind, pt_text(EVENT->kind))
COLUMN_VALUE(rank, pt_enum(event_severity(EVENT)))
COLUMN_VALUE(peer, EVENT->peer ? pt_uint(EVENT->peer) : pt_none())
COLUMN_VALUE(text, pt_text(EVENT->text))
COLUMN_VALUE(detail_count, pt_uint(EVENT->details.count))
COLUMN_VALUE(sender, EVENT->packet ? pt_text(sample_sender(EVENT->packet)) : pt_none())
COLUMN_VALUE(channel, EVENT->packet ? pt_uint(EVENT->packet->channel) : pt_none())
COLUMN_VALUE(delivery, EVENT->packet ? pt_text(EVENT->packet->delivery) : pt_none())
COLUMN_VALUE(size, EVENT->packet ? pt_uint(EVENT->packet->size) : pt_none())

static void as_details(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    column_format_details(&EVENT->details, at, out);
}

static void as_clock(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    format_clock(out, EVENT->time_ms);
}

static void as_clock_and_repeats(const column *self, const cell_source *at, buffer *out)
{
    const repeat_group *group = repeats_find(at->repeats, EVENT->id);
    as_clock(self, at, out);
    if (group) {
        buffer_puts(out, " ");
        repeat_group_format_count(group, out);
    }
}

static void as_repeats_and_text(const column *self, const cell_source *at, buffer *out)
{
    const repeat_group *group = repeats_find(at->repeats, EVENT->id);
    (void)self;
    if (group) {
        repeat_group_format(group, out);
        buffer_puts(out, ": ");
    }
    buffer_puts(out, EVENT->text);
}

static void as_severity(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    severity level = event_severity(EVENT);
    buffer_printf(out, "%s %s", severity_sign(level), severity_name(level));
}

static void as_sign(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    buffer_puts(out, severity_sign(event_severity(EVENT)));
}

static pt_value detail(const column *self, const cell_source *at)
{
    const char *dot = strchr(self->key, '.');
    const char *key = dot ? dot + 1 : self->key;
    return column_shown(key, pairs_find(&EVENT->details, key), at);
}

/* The peer of a join attempt, if it is still connected. Ids are reused after a restart. */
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
    const repeat_group *group = repeats_find(at->repeats, EVENT->id);
    if (group && group->is_flood)
        buffer_puts(out, "(several)");
    else
        column_format_name(self, at, out);
}

static pt_value seconds_stayed(const column *self, const cell_source *at)
{
    const pt_value *stayed = pairs_find(&EVENT->details, "stayed_ms");
    const mirror_peer *peer = still_here(at);
    double ms = peer ? (double)mirror_connected_ms(at->session, peer) : PT_UNKNOWN;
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
        format_duration(out, (uint64_t)(seconds.as.real * 1000));
}

static pt_value cause(const column *self, const cell_source *at)
{
    return still_here(at) ? pt_text("still here") : detail(self, at);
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

/* clang-format off */
const column event_columns[] = {
    {.key = "time", .title = "TIME", .width = 8, .priority = 90,
     .value = arrival, .format = as_clock, .type = COLUMN_TIME, .time = event_time},
    {.key = "severity", .title = "SEVERITY", .width = 9, .priority = 70,
     .value = rank, .format = as_severity, .values = SEVERITY_NAMES, .ranked = true,
     .yields = true},
    {.key = "kind", .title = "KIND", .width = 8, .priority = 60, .stretches = true,
     .value = kind, .type = COLUMN_TEXT, .usual = "", .searched = true},
    {.key = "peer", .title = "PEER", .width = 5, .priority = 30, .align_right = true,
     .value = peer, .type = COLUMN_NUMBER},
    {.key = "text", .title = "EVENT", .width = 40, .priority = 100, .stretches = true,
     .value = text, .format = as_repeats_and_text, .type = COLUMN_TEXT, .searched = true},
    {.key = ""},
};

const column join_columns[] = {
    {.key = "time", .title = "TIME", .width = 8, .priority = 70,
     .value = arrival, .format = as_clock_and_repeats, .type = COLUMN_TIME, .time = event_time},
    {.key = "severity", .title = "!", .width = 1, .priority = 90,
     .value = rank, .format = as_sign, .values = SEVERITY_NAMES, .ranked = true,
     .yields = true},
    {.key = "name", .title = "WHO", .width = 6, .priority = 100, .stretches = true, .value = who,
     .format = as_who, .type = COLUMN_TEXT, .aliases = "who", .searched = true},
    {.key = "address", .title = "ADDRESS", .width = 21, .priority = 20,
     .value = detail, .type = COLUMN_TEXT, .searched = true},
    {.key = "stage", .title = "GOT TO", .width = 10, .priority = 80,
     .value = detail, .searched = true},
    {.key = "stayed", .title = "STAYED", .width = 8, .priority = 60, .align_right = true,
     .value = seconds_stayed, .format = as_stay, .type = COLUMN_NUMBER, .unit = UNIT_S},
    {.key = "cause", .title = "CAUSE", .width = 10, .priority = 95, .stretches = true,
     .value = cause, .searched = true},
    {.key = "advice", .title = "WHAT TO DO", .width = 12, .priority = 50, .stretches = true,
     .value = detail},
    {.key = "text", .title = "EVENT", .width = 40, .priority = 10, .stretches = true,
     .value = text, .type = COLUMN_TEXT, .searched = true},
    {.key = ""},
};

const column packet_columns[] = {
    {.key = "time", .title = "TIME", .width = 8, .priority = 90,
     .value = arrival, .format = as_clock, .type = COLUMN_TIME, .time = event_time},
    {.key = "peer", .title = "PEER", .width = 4, .priority = 50, .align_right = true,
     .value = peer, .type = COLUMN_NUMBER},
    {.key = "from", .title = "FROM", .width = 6, .priority = 60,
     .value = sender, .type = COLUMN_TEXT, .values = "player,server"},
    {.key = "channel", .title = "CH", .width = 2, .priority = 30, .align_right = true,
     .value = channel, .type = COLUMN_NUMBER, .aliases = "ch"},
    {.key = "delivery", .title = "DELIVERY", .width = 8, .priority = 20, .stretches = true,
     .value = delivery, .type = COLUMN_TEXT, .usual = "reliable,unreliable,unsequenced"},
    {.key = "size", .title = "SIZE", .width = 4, .priority = 40, .align_right = true,
     .value = size, .type = COLUMN_NUMBER, .unit = UNIT_BYTES},
    {.key = "kind", .title = "KIND", .width = 8, .priority = 100, .stretches = true,
     .value = kind, .type = COLUMN_TEXT, .usual = "", .searched = true},
    {.key = "hex", .title = "HEX", .width = 8, .priority = 70, .stretches = true,
     .value = leading_bytes, .format = as_hex},
    {.key = "fields", .title = "FIELDS", .width = 12, .priority = 80, .stretches = true,
     .value = text, .type = COLUMN_TEXT, .searched = true},
    {.key = ""},
};
/* clang-format on */

const column event_filter_keys[] = {
    {.key = "details", .value = detail_count, .format = as_details},
    {.key = ""},
};

const column event_detail_column = {.width = 6, .priority = 65, .stretches = true, .value = detail};
