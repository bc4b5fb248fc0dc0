/* The columns of the Sessions view, whose rows are fleet_row. */
#include <string.h>

#include "console/fleet/fleet.h"
#include "console/table/column_tables.h"
#include "console/text/format.h"

#define ROW ((const fleet_row *)at->row)

static pt_value count(double counted)
{
    return counted < 0 ? pt_none() : pt_uint(counted < 0x1p64 ? (uint64_t)counted : UINT64_MAX);
}

static pt_value address_of(const cell_source *at)
{
    pt_value address = ROW->where.address[0] ? pt_text(ROW->where.address) : pt_none();
    return column_shown("address", &address, at);
}

/* A session that was asked for by its address has no other name. */
VALUE(name, strcmp(ROW->where.name, ROW->where.address) ? pt_text(ROW->where.name) : address_of(at))
VALUE(address, address_of(at))
VALUE(state, pt_text(ROW->state))
VALUE(players, count(ROW->players))
VALUE(rtt, column_figure(ROW->worst_rtt_ms))
VALUE(loss, column_figure(ROW->worst_loss_pct))
VALUE(tick, column_figure(ROW->tick_ms))
VALUE(firing, count(ROW->alerts))
VALUE(trouble, pt_text(at->hide_addresses ? ROW->discreet_trouble.text : ROW->trouble.text))

static void as_players(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    if (ROW->players < 0)
        buffer_puts(out, "-");
    else if (ROW->max_players < 0)
        buffer_printf(out, "%.0f", ROW->players);
    else
        buffer_printf(out, "%.0f/%.0f", ROW->players, ROW->max_players);
}

static void as_ms(const column *self, const cell_source *at, buffer *out)
{
    pt_value value = self->value(self, at);
    format_ms(out, value.kind == PT_NONE ? PT_UNKNOWN : value.as.real);
}

static void as_loss(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    format_percent(out, ROW->worst_loss_pct);
}

/* key, title, width, stretches, right, priority, value, format */
const column session_columns[] = {
    {"name", "NAME", 12, true, false, 100, name, NULL},
    {"address", "ADDRESS", 21, false, false, 15, address, NULL},
    {"state", "STATE", 10, false, false, 95, state, NULL},
    {"players", "PLAYERS", 8, false, true, 90, players, as_players},
    {"rtt", "WORST RTT", 10, false, true, 80, rtt, as_ms},
    {"loss", "WORST LOSS", 11, false, true, 70, loss, as_loss},
    {"tick", "TICK", 7, false, true, 30, tick, as_ms},
    {"alerts", "ALERTS", 7, false, true, 85, firing, NULL},
    {"trouble", "TROUBLE", 12, true, false, 40, trouble, NULL},
    {.key = ""},
};
