/* The Joins view: every attempt to join, and under it the selected one's cause and cure in full. */
#include <string.h>

#include "tui/views/events.h"
#include "tui/views/grid.h"

enum { STORY_LINES = 5, LEAST_TABLE_LINES = 4 };

static tone tone_of(const column *shown, const void *row)
{
    const mirror_event *event = row;
    if (strcmp(shown->key, "cause") == 0)
        return strcmp(event->kind, "refused") == 0 ? TONE_BAD
               : strcmp(event->kind, "join") == 0  ? TONE_GOOD
                                                   : TONE_TEXT;
    return strcmp(shown->key, "time") == 0 ? TONE_FAINT : TONE_TEXT;
}

static void draw(dashboard *self, area within)
{
    int lines = MAX(within.height - STORY_LINES, MIN(within.height, LEAST_TABLE_LINES));
    grid_draw(self, area_take_top(&within, lines));
    const view_state *rows = dashboard_view(self);
    const mirror_event *event =
        view_state_selection(rows) ? events_find(dashboard_shown(self), rows->selected) : NULL;
    if (!event || within.height == 0)
        return;
    const pt_value *advice = pairs_find(&event->details, "advice");
    line_writer rule = line_writer_at(self->screen, area_inset(area_take_top(&within, 1), 1), 0);
    line_writer_rule(&rule, "What happened");
    lines = MIN(scroll_text_height(event->text, within.width - 2), (within.height + 1) / 2);
    scroll_text_block(self->screen, area_take_top(&within, lines), TONE_TEXT, event->text);
    if (advice && advice->kind == PT_TEXT)
        scroll_text_block(self->screen, within, TONE_TITLE, advice->as.text);
}

const view joins_view = {
    .name = "joins",
    .title = "Joins",
    .rows = ROWS_JOINS,
    .source = TABLE_EVENTS,
    .selection = SELECT_NEWEST,
    .when_empty = "No attempt to join is on record. If someone is trying, their packets are not "
                  "arriving: check the address, the UDP port, the firewall and the router.",
    .fixed_columns = {.columns = "time, name, address, stage, stayed, cause, advice",
                      .sort = "-time"},
    .filter_example = "stage=hello",
    .find = events_find,
    .peer_of = events_peer_of,
    .tone_of = tone_of,
    .draw = draw,
    .write_detail = events_write_detail,
};
