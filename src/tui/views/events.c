/* The Events view: what has happened in the session, newest first. */
#include "tui/views/events.h"

#include <string.h>

#include "os/clock.h"
#include "tui/state/display.h"
#include "tui/views/detail.h"

pt_id events_peer_of(const void *row)
{
    return ((const mirror_event *)row)->peer;
}

tone events_tone_of(const column *shown, const void *row)
{
    (void)row;
    if (strcmp(shown->key, "time") == 0 || strcmp(shown->key, "hex") == 0)
        return TONE_FAINT;
    return strcmp(shown->key, "kind") == 0 ? TONE_LABEL : TONE_TEXT;
}

void events_draw_latest(const dashboard *self, area within)
{
    const session_mirror *session = dashboard_shown(self);
    line_writer_rule(line_writer_at(area_take_top(&within, 1), 0), "Events");
    line_writer first = line_writer_at(area_inset(within, 2), 0);
    if (!session->events.last && session->synced & TABLE_BIT(TABLE_EVENTS))
        line_writer_text(&first, TONE_FAINT, "Nothing has happened yet.");
    for (int i = 0; i < within.height; i++) {
        const mirror_event *event =
            mirror_feed_find(&session->events, session->events.last - (pt_id)i);
        if (!event)
            return;
        line_writer line = line_writer_at(within, i);
        line_writer_text(&line, TONE_FAINT, text_clock(event->time_ms).text);
        line_writer_skip(&line, 2);
        line_writer_text(&line, TONE_TEXT, event->text);
    }
}

void events_write_summary(const dashboard *self, const mirror_event *event, scroll_text *out)
{
    char exact[OS_TIME_SIZE];
    os_format_time(event->time_ms, exact);
    scroll_text_entry(out, "time", TONE_TEXT,
                      text_printf("%s (%s)", text_clock(event->time_ms).text, exact).text);
    scroll_text_entry(out, "kind", TONE_TEXT, event->kind);
    if (event->peer)
        scroll_text_entry(out, "peer", TONE_TEXT,
                          display_peer(dashboard_shown(self), event->peer).text);
}

void events_write_detail(dashboard *self, const void *row, scroll_text *out)
{
    const mirror_event *event = row;
    scroll_text_heading(out, "Event");
    events_write_summary(self, event, out);
    scroll_text_entry(out, "text", TONE_TEXT, event->text);
    detail_write_pairs(self, "Details", &event->details, out);
}

static void enter(dashboard *self, pt_id id)
{
    const mirror_event *event = dashboard_row(self, id);
    if (event)
        playback_to_event(self, event);
}

const view events_view = {
    .title = "Events",
    .rows = ROWS_EVENTS,
    .source = TABLE_EVENTS,
    .selection = SELECT_NEWEST,
    .when_empty =
        "Nothing has happened yet. Joins, leaves and admins' commands will be listed here.",
    .fixed_columns = {.columns = "time, kind, text", .sort = "-time"},
    .filter_example = "kind=join",
    .peer_of = events_peer_of,
    .tone_of = events_tone_of,
    .write_detail = events_write_detail,
    .on_enter = enter,
};
