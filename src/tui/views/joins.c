/* The Joins view: every attempt to join, above the selected one's full text and advice. */
#include <string.h>

#include "tui/state/display.h"
#include "tui/views/events.h"
#include "tui/views/grid.h"
#include "tui/widgets/severity_tone.h"

enum { PANE_LINES = 5, LEAST_TABLE_LINES = 4 };

static tone tone_of(const column *shown, const void *row)
{
    severity level = event_severity(row);
    if (strcmp(shown->key, "cause") == 0 && level != SEVERITY_INFO)
        return severity_tone(level);
    return events_tone_of(shown, row);
}

static void draw(dashboard *self, area within)
{
    int lines = MAX(within.height - PANE_LINES, MIN(within.height, LEAST_TABLE_LINES));
    grid_draw(self, area_take_top(&within, lines));
    const mirror_event *event = dashboard_selected_row(self);
    if (!event || within.height == 0)
        return;
    const char *advice = display_find_text(&event->details, "advice");
    line_writer_rule(line_writer_at(area_inset(area_take_top(&within, 1), 1), 0), "What happened");
    lines = MIN(scroll_text_height(event->text, within.width), (within.height + 1) / 2);
    scroll_text_block(area_take_top(&within, lines), TONE_TEXT, event->text);
    if (advice)
        scroll_text_block(within, TONE_TITLE, advice);
}

const view joins_view = {
    .title = "Joins",
    .rows = ROWS_JOINS,
    .source = TABLE_EVENTS,
    .selection = SELECT_NEWEST,
    .when_empty = "No attempt to join is on record. If someone is trying, their packets are not "
                  "arriving: check the address, the UDP port, the firewall and the router.",
    .fixed_columns = {.columns = "time, severity, name, address, stage, stayed, cause, advice",
                      .sort = "-time"},
    .filter_example = "stage=hello",
    .peer_of = events_peer_of,
    .tone_of = tone_of,
    .draw = draw,
    .write_detail = events_write_detail,
    .step_table = events_toggle_folding,
    .hints = events_hints,
};
