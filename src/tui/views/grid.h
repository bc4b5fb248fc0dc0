/* Draws the current view's table: the column titles, and the rows that are in sight. */
#ifndef TUI_VIEWS_GRID_H
#define TUI_VIEWS_GRID_H

#include "tui/state/dashboard.h"

void grid_draw(dashboard *self, area within);

#endif
