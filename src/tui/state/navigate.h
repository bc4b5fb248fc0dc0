/* Moving around the dashboard: between views, into and out of a detail, and up and down. */
#ifndef TUI_STATE_NAVIGATE_H
#define TUI_STATE_NAVIGATE_H

#include "tui/state/dashboard.h"

void navigate_to_view(dashboard *self, size_t view_number);
void navigate_to_named_view(dashboard *self, const char *name);
/* Goes to the next (1) or previous (-1) view that has a tab. */
void navigate_step_view(dashboard *self, int step);
void navigate_show(dashboard *self, showing wanted);
/* Opens the selected row or field; where there is nothing to open, goes back. */
void navigate_enter(dashboard *self);
/* Goes up one level, or clears the table's filter. Also clears the status message. */
void navigate_back(dashboard *self);
/* Moves the selection, or scrolls the text. With 0 lines, it only corrects the scroll position. */
void navigate_move(dashboard *self, int lines);
void navigate_move_pages(dashboard *self, int pages);
void navigate_sideways(dashboard *self, int step);
void navigate_step_table(dashboard *self, int step);

#endif
