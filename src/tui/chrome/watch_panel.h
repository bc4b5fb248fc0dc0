/* The watch panel, under every view: each pinned field's value and its last minute. */
#ifndef TUI_CHROME_WATCH_PANEL_H
#define TUI_CHROME_WATCH_PANEL_H

#include "tui/state/dashboard.h"

/* Takes the lines that it needs off the bottom of `body`: none while nothing is pinned. */
void watch_panel_draw(dashboard *self, area *body);
/* Pins a field, or with an `axis` from 0 one of its components; unpins it if it is pinned. */
void watch_panel_toggle(dashboard *self, const mirror_record *record, size_t field, int axis);
void watch_panel_clear(dashboard *self);

#endif
