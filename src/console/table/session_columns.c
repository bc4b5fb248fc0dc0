/* The columns of the Sessions view. column.h says how to add one; SESSION_COLUMNS in columns.h
 * lists those that are shown. */
#include <string.h>

#include "console/table/columns.h"

#define ROW ((const session_summary *)at->row)

static pt_value count(double counted)
{
    return counted < 0 ? pt_none() : pt_uint(counted < 0x1p64 ? (uint64_t)counted : UINT64_MAX);
}

static pt_value address_of(const cell_source *at)
{
    pt_value address = ROW->address[0] ? pt_text(ROW->address) : pt_none();
    return column_shown("address", &address, at);
}

/* A session that was opened by address has that address as its name. */
COLUMN_VALUE(name, strcmp(ROW->name, ROW->address) ? pt_text(ROW->name) : address_of(at))
COLUMN_VALUE(address, address_of(at))
COLUMN_VALUE(state, pt_text(ROW->state))
COLUMN_VALUE(players, count(ROW->players))
COLUMN_VALUE(rtt, column_measured(ROW->worst_rtt_ms))
COLUMN_VALUE(loss, column_measured(ROW->worst_loss_pct))
COLUMN_VALUE(tick, column_measured(ROW->tick_ms))
COLUMN_VALUE(firing, count(ROW->alerts))
COLUMN_VALUE(trouble, pt_text(at->hide_addresses ? ROW->concealed_trouble.text : ROW->trouble.text))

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

/* clang-format off */
const column session_columns[] = {
    {.key = "name", .title = "NAME", .width = 12, .priority = 100, .stretches = true,
     .value = name, .type = COLUMN_TEXT, .searched = true},
    {.key = "address", .title = "ADDRESS", .width = 21, .priority = 15,
     .value = address, .type = COLUMN_TEXT, .searched = true},
    {.key = "state", .title = "STATE", .width = 10, .priority = 95,
     .value = state, .type = COLUMN_TEXT, .searched = true},
    {.key = "players", .title = "PLAYERS", .width = 8, .priority = 90, .align_right = true,
     .value = players, .format = as_players, .aliases = "peers"},
    {.key = "rtt", .title = "WORST RTT", .width = 10, .priority = 80, .align_right = true,
     .value = rtt, .type = COLUMN_NUMBER, .unit = UNIT_MS, .aliases = "rtt_ms,ping,latency"},
    {.key = "loss", .title = "WORST LOSS", .width = 11, .priority = 70, .align_right = true,
     .value = loss, .type = COLUMN_NUMBER, .unit = UNIT_PERCENT, .aliases = "loss_pct"},
    {.key = "tick", .title = "TICK", .width = 7, .priority = 30, .align_right = true,
     .value = tick, .type = COLUMN_NUMBER, .unit = UNIT_MS, .aliases = "tick_ms"},
    {.key = "alerts", .title = "ALERTS", .width = 7, .priority = 85, .align_right = true,
     .value = firing, .type = COLUMN_NUMBER},
    {.key = "trouble", .title = "TROUBLE", .width = 12, .priority = 40, .stretches = true,
     .value = trouble, .searched = true},
    {.key = ""},
};
/* clang-format on */
