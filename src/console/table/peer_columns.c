/* The columns of the roster. A column is one row of the table at the end. */
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "console/table/column_tables.h"
#include "console/text/format.h"
#include "wire/value.h"

#define PEER ((const mirror_peer *)at->row)

static pt_value address_of(const cell_source *at)
{
    pt_value address = pt_text(PEER->address);
    return column_shown("address", &address, at);
}

static pt_value seconds_here(const cell_source *at)
{
    int64_t ms = mirror_stay_ms(at->session, PEER);
    return ms >= 0 ? pt_int(ms / 1000) : pt_none();
}

VALUE(id, pt_uint(PEER->entry.id))
VALUE(slot, PEER->slot < 0 ? pt_none() : pt_int(PEER->slot))
VALUE(name, pt_text(PEER->name))
VALUE(state, pt_text(peer_state_name(PEER->state)))
VALUE(silence, PEER->silent_s ? pt_uint(PEER->silent_s) : pt_none())
VALUE(address, address_of(at))
VALUE(transport, pt_text(PEER->transport))
VALUE(rtt, column_figure(PEER->link.rtt_ms))
VALUE(jitter, column_figure(PEER->link.jitter_ms))
VALUE(loss, column_figure(PEER->link.loss_pct))
VALUE(bytes_in, column_figure(PEER->link.in_bytes_per_s))
VALUE(bytes_out, column_figure(PEER->link.out_bytes_per_s))
VALUE(sync_state, pt_text(sync_name(PEER->sync)))
VALUE(time_here, seconds_here(at))

static double number(const column *self, const cell_source *at)
{
    pt_value value = self->value(self, at);
    double result;
    return value_number(&value, &result) ? result : PT_UNKNOWN;
}

static void as_ms(const column *self, const cell_source *at, buffer *out)
{
    format_ms(out, number(self, at));
}

static void as_percent(const column *self, const cell_source *at, buffer *out)
{
    format_percent(out, number(self, at));
}

static void as_bytes(const column *self, const cell_source *at, buffer *out)
{
    format_bytes(out, number(self, at));
}

static void as_span(const column *self, const cell_source *at, buffer *out)
{
    double seconds = number(self, at);
    if (seconds < 0)
        buffer_puts(out, "-");
    else
        format_span(out, (uint64_t)seconds * 1000);
}

static void as_silence(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    if (PEER->silent_s < 100)
        buffer_printf(out, PEER->silent_s ? "%u s" : "-", (unsigned)PEER->silent_s);
    else
        buffer_printf(out, "%u min", (unsigned)PEER->silent_s / 60);
}

static void as_state(const column *self, const cell_source *at, buffer *out)
{
    buffer_puts(out, PEER->silent_s ? "silent " : peer_state_name(PEER->state));
    if (PEER->silent_s)
        as_silence(self, at, out);
}

static void as_slot(const column *self, const cell_source *at, buffer *out)
{
    pt_value value = PEER->host ? pt_text("host") : slot(self, at);
    value_format(out, &value, NULL, 0);
}

static void as_name(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    /* On the name, because that is the one column that a narrow screen never drops. */
    buffer_puts(out, PEER->simulated ? "[SIM] " : "");
    text_append_name(out, PEER->name ? PEER->name : "-");
}

static void as_sparkline(const column *self, const cell_source *at, buffer *out)
{
    format_sparkline(out, PEER, at->width ? at->width : self->width);
}

static pt_value detail(const column *self, const cell_source *at)
{
    const char *key = strchr(self->key, '.') + 1;
    return column_shown(key, pairs_find(&PEER->details, key), at);
}

/* The same question, asked of the first record that the peer owns and that has the field. */
static bool ask_owned(const column *self, const cell_source *at, cell_source *owned)
{
    const mirror_record *record = mirror_owned(at->session, PEER->entry.id);
    while (record && column_field_in(self, record) < 0)
        record = record->next;
    *owned = *at;
    owned->row = record;
    return record != NULL;
}

static pt_value owned_field(const column *self, const cell_source *at)
{
    cell_source owned;
    return ask_owned(self, at, &owned) ? record_field_column.value(self, &owned) : pt_none();
}

static void as_owned_field(const column *self, const cell_source *at, buffer *out)
{
    cell_source owned;
    if (ask_owned(self, at, &owned))
        record_field_column.format(self, &owned, out);
    else
        buffer_puts(out, "-");
}

const column owned_field_column = {"", "", 6, true, true, 65, owned_field, as_owned_field};
const column peer_detail_column = {"", "", 6, true, true, 65, detail, NULL};

/* key, title, width, stretches, right, priority, value, format */
const column peer_columns[] = {
    {"id", "ID", 3, true, true, 95, id, NULL},
    {"slot", "SLOT", 5, false, false, 60, slot, as_slot},
    {"name", "NAME", 10, true, false, 100, name, as_name},
    {"state", "STATE", sizeof "silent 59 min" - 1, true, false, 35, state, as_state},
    {"silent", "SILENT", 6, false, true, 35, silence, as_silence},
    {"address", "ADDRESS", 21, false, false, 15, address, NULL},
    {"transport", "VIA", 3, false, false, 45, transport, NULL},
    {"rtt", "RTT", 7, false, true, 90, rtt, as_ms},
    {"jitter", "JITTER", 7, false, true, 50, jitter, as_ms},
    {"loss", "LOSS", 6, false, true, 85, loss, as_percent},
    {"history", "RTT, LAST 60 S", 15, false, true, 55, rtt, as_sparkline},
    {"in", "IN/S", 6, false, true, 30, bytes_in, as_bytes},
    {"out", "OUT/S", 6, false, true, 30, bytes_out, as_bytes},
    {"sync", "SYNC", 9, false, false, 80, sync_state, NULL},
    {"time", "TIME", 8, false, true, 20, time_here, as_span},
    {.key = ""},
};
