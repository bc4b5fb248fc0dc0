/* The Bans view: who is banned, by whom, why and for how long. */
#include "tui/state/dashboard.h"

static void write_detail(dashboard *self, const void *row, scroll_text *out)
{
    cell_source at = dashboard_source(self, row);
    buffer text = {0};
    scroll_text_heading(out, "Ban");
    for (const column *shown = columns_of(ROWS_BANS); shown->key[0]; shown++) {
        column_format(shown, &at, &text);
        scroll_text_take_entry(out, shown->key, TONE_TEXT, &text);
    }
}

const view bans_view = {
    .title = "Bans",
    .rows = ROWS_BANS,
    .source = TABLE_BANS,
    .selection = SELECT_NOBODY,
    .when_empty = "Nobody is banned. To ban someone, select them in Peers, or in Joins if they "
                  "have left, and press",
    .when_empty_key = "ban",
    .fixed_columns = {.columns = BAN_COLUMNS, .sort = "-id"},
    .filter_example = "admin=ana",
    .title_column = "name",
    .write_detail = write_detail,
};
