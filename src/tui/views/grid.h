/* Draws the current view's table: the column titles and the visible rows. */
#ifndef TUI_VIEWS_GRID_H
#define TUI_VIEWS_GRID_H

#include "tui/state/dashboard.h"

void grid_draw(dashboard *self, area within);

#endif
