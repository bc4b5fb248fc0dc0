/* The parts of the Events view that the Joins, Packets and Peers views also use. */
#ifndef TUI_VIEWS_EVENTS_H
#define TUI_VIEWS_EVENTS_H

#include "tui/state/dashboard.h"

/* These fill the members of `view` that they are named after. */
pt_id events_peer_of(const void *row);
tone events_tone_of(const column *shown, const void *row);
void events_write_detail(dashboard *self, const void *row, scroll_text *out);
extern const view_hint events_hints[];
/* For `step_table`. */
void events_toggle_folding(dashboard *self, int step);

/* Writes an event's time, kind and peer. */
void events_write_summary(const dashboard *self, const mirror_event *event, scroll_text *out);
/* Draws a pane with the newest events, one on each line, with repeats folded. */
void events_draw_latest(const dashboard *self, area within);

#endif
