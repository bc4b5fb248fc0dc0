/* Draws the current view's table: the column titles, and the rows that are in sight. */
#ifndef TUI_GRID_H
#define TUI_GRID_H

#include "tui/dashboard.h"

void grid_draw(dashboard *self, area within);

#endif
